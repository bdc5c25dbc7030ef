/* Draws a texture from a pack with OpenGL ES 3, with no window, and saves the picture.
 * Usage: example-gl PACK NAME OUT.ppm */
#include "picture.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <larder/gl.h>

/* ---- What a game already has: a context, something to draw into, and a shader. ---- */

static void add_shader(GLuint program, GLenum stage, const char *source)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static bool open_gl(void)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLContext context =
        eglInitialize(display, NULL, NULL) ? eglCreateContext(display, NULL, NULL, wanted) : NULL;
    if (!context || !eglMakeCurrent(display, NULL, NULL, context)) {
        return false;
    }

    GLuint name;
    glGenFramebuffers(1, &name);
    glBindFramebuffer(GL_FRAMEBUFFER, name);
    glGenRenderbuffers(1, &name);
    glBindRenderbuffer(GL_RENDERBUFFER, name);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_SRGB8_ALPHA8, SIDE, SIDE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
    glViewport(0, 0, SIDE, SIDE);

    GLuint program = glCreateProgram();
    add_shader(program, GL_VERTEX_SHADER,
               "#version 300 es\n"
               "out vec2 uv;\n"
               "void main() {\n"
               "    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;\n"
               "    gl_Position = vec4(uv * 2.0 - 1.0, 0, 1);\n"
               "}\n");
    add_shader(program, GL_FRAGMENT_SHADER,
               "#version 300 es\n"
               "precision highp float;\n"
               "uniform highp sampler2D image;\n"
               "in vec2 uv;\n"
               "out vec4 colour;\n"
               "void main() { colour = texture(image, uv); }\n");
    glLinkProgram(program);
    glUseProgram(program);
    return true;
}

/* ---- Larder ---- */

static bool show(larder_server *server, larder_gpu *gpu, const char *name, larder_error *error)
{
    larder_gpu_texture texture = larder_gpu_load(gpu, larder_texture_named(name));
    for (bool has_arrived = false; !has_arrived;) {
        larder_update(server);
        has_arrived = larder_gpu_update(gpu);

        /* Until the texture arrives, this is the placeholder. */
        glBindTexture(GL_TEXTURE_2D, larder_gl_texture(larder_gpu_texture_view(gpu, texture)));
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glFinish();
    }
    return larder_gpu_error_of(gpu, texture.handle, error) == LARDER_OK;
}

int main(int argument_count, char **arguments)
{
    if (argument_count != 4) {
        fputs("Usage: example-gl PACK NAME OUT.ppm\n", stderr);
        return 2;
    }

    larder_error error = {.message = "there is no OpenGL ES 3 context; install Mesa"};
    larder_server *server =
        larder_server_create(&(larder_server_desc){.pack = arguments[1]}, &error);
    larder_gpu *gpu = server ? larder_gpu_create(server, NULL, &error) : NULL;
    bool ok = gpu && open_gl() &&
              larder_gl_attach(gpu, &(larder_gl_desc){.get_function = eglGetProcAddress}, &error) &&
              show(server, gpu, arguments[2], &error);
    if (ok) {
        static uint8_t pixels[PICTURE_SIZE];
        glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        ok = save_picture(arguments[3], pixels, &error);
    }
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }

    larder_gpu_destroy(gpu);
    larder_server_destroy(server);
    return !ok;
}
