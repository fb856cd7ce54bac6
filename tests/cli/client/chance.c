/* Prints what would differ from run to run: seeds, and where C++'s `new` puts objects. The argument
   says how much else has gone on in the C library's heap. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

static void *(*new)(size_t);
static void (*delete)(void *);

static void *on_another_thread(void *object) {
    delete(object);
    delete(new(40));
    return NULL;
}

int main(int count, char **words) {
    new = dlsym(RTLD_DEFAULT, "_Znwm");
    delete = dlsym(RTLD_DEFAULT, "_ZdlPv");
    unsigned (*random_device)(void *) = dlsym(RTLD_DEFAULT, "_ZNSt13random_device9_M_getvalEv");
    if (count != 2 || !new || !delete || !random_device) return 2;

    unsigned long long seeds[2], secret;
    for (int i = 0; i < 2; i++) {
        FILE *source = fopen("/dev/urandom", "r");
        if (fread(&seeds[i], sizeof seeds[i], 1, source) != 1 || fclose(source)) return 3;
    }
    if (seeds[0] == seeds[1] || getrandom(&secret, sizeof secret, 0) < 0) return 4;
    printf("%llx %llx %x", seeds[0], seeds[1], random_device(NULL));

    for (size_t size = 0; size <= 4096; size += 128) {
        for (int i = atoi(words[1]); i > 0; i--) free(realloc(malloc(size + i), size + 2 * i));
        char *first = memset(new(size), 1, size), *second = memset(new(size), 2, size);
        if (first == second || (size_t)first % 16 || memchr(first, 2, size)) return 5;
        printf(" %p %p", first, second);
        size % 256 ? delete(first) : free(first);
        if (new(size) != first) return 6;
    }
    delete(memset(new(1 << 20), 0, 1 << 20));
    pthread_t thread;
    void *object = new(40);
    if (pthread_create(&thread, NULL, on_another_thread, object) || pthread_join(thread, NULL)) return 7;
    printf("\n%llx\n", secret);
    return new(40) != object;
}
