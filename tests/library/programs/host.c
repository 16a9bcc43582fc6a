/* host LIBRARY: a thread marks a region with a library that is unloaded before the thread ends. */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void *use_and_unload(void *path)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        _exit(2);
    ((void (*)(const char *))dlsym(library, "pmukit_region_begin"))("loaded");
    ((void (*)(const char *))dlsym(library, "pmukit_region_end"))("loaded");
    dlclose(library);
    return nullptr;
}

int main(int, char **argv)
{
    pthread_t thread;
    pthread_create(&thread, nullptr, use_and_unload, argv[1]);
    pthread_join(thread, nullptr);
    int status = 1;
    if (fork() == 0) /* no handler may be left in unloaded code */
        _exit(0);
    wait(&status);
    return status != 0;
}
