/* The larder command. */
#include <larder/base.h>

#include <stdio.h>

int main(void)
{
    return printf("larder %s\n", larder_version()) < 0;
}
