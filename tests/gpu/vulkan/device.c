/* The rig's instance and devices, under the validation layer with its synchronisation checks. */
#include "gpu/vulkan/rig.h"

#include <stdio.h>
#include <stdlib.h>

/* One instance serves every test: loading the driver and the layer is slow. */
static VkInstance instance;
static VkDebugUtilsMessengerEXT messenger;
static VkPhysicalDevice physical_device;
static char first_message[2048];

/* The layer does not free its own record of the queue's submissions. */
/* NOLINTBEGIN(bugprone-reserved-identifier): LeakSanitizer looks for this name. */
LARDER_EXPORT const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libVkLayer_khronos_validation";
}
/* NOLINTEND(bugprone-reserved-identifier) */

static VKAPI_ATTR VkBool32 VKAPI_CALL note_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                   VkDebugUtilsMessageTypeFlagsEXT types,
                                                   const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                   void *user)
{
    (void)severity;
    (void)types;
    (void)user;
    if (!first_message[0]) {
        (void)snprintf(first_message, sizeof first_message, "%s", data->pMessage);
    }
    return VK_FALSE;
}

const char *take_vulkan_message(void)
{
    const char *message = text_of("%s", first_message);
    first_message[0] = 0;
    return message;
}

static void open_instance(void)
{
    /* Mesa then samples in floats, one level of detail for each pixel. */
    setenv("GALLIVM_PERF", "no_quad_lod,no_aos_sampling", 1);

    /* Hazards between submissions are looked for only if asked for this way. */
    setenv("VK_LAYER_ENABLES",
           "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:"
           "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT",
           1);
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .apiVersion = VK_API_VERSION_1_0},
        .enabledLayerCount = 1,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
    };
    VkResult result = vkCreateInstance(&info, NULL, &instance);
    if (result != VK_SUCCESS) {
        instance = VK_NULL_HANDLE;
        fail_msg("no Vulkan instance (VkResult %d); install vulkan-validationlayers and a driver, "
                 "such as mesa-vulkan-drivers",
                 result);
    }

    VkDebugUtilsMessengerCreateInfoEXT wanted = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = note_message,
    };
    PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    assert_vulkan(create(instance, &wanted, NULL, &messenger));
}

static void choose_physical_device(void)
{
    VkPhysicalDevice found[16];
    uint32_t count = COUNT_OF(found);
    assert_true(vkEnumeratePhysicalDevices(instance, &count, found) >= 0 && count > 0);

    VkPhysicalDeviceProperties properties = {.deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU};
    for (uint32_t i = 0; i < count && properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU; i++) {
        physical_device = found[i];
        vkGetPhysicalDeviceProperties(physical_device, &properties);
    }
    print_message("Vulkan device: %s\n", properties.deviceName);
}

static uint32_t find_graphics_family(void)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, families);
    uint32_t family = 0;
    while (family < count && !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT)) {
        family++;
    }
    assert_true(family < count);
    return family;
}

larder_vulkan_desc open_vulkan_device(void)
{
    if (!instance) {
        open_instance();
    }
    if (!physical_device) {
        choose_physical_device();
    }
    take_vulkan_message(); /* left by a test that has already failed */

    larder_vulkan_desc desc = {.get_function = vkGetInstanceProcAddr,
                               .instance = instance,
                               .physical_device = physical_device,
                               .queue_family = find_graphics_family(),
                               .bc_enabled = true};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = desc.queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.textureCompressionBC = VK_TRUE},
    };
    assert_vulkan(vkCreateDevice(physical_device, &info, NULL, &desc.device));
    vkGetDeviceQueue(desc.device, desc.queue_family, 0, &desc.queue);
    return desc;
}
