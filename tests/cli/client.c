// A GLES program that needs no headers and no display. Its arguments are steps, taken in order.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *(*get_proc_address)(const char *);
#define CALL(result, name, types, ...) ((result(*) types)get_proc_address(#name))(__VA_ARGS__)

static _Thread_local void *display, *surface;
static _Thread_local int shade;

static void attach(unsigned program, unsigned stage, const char *source) {
    unsigned shader = CALL(unsigned, glCreateShader, (unsigned), stage);
    CALL(void, glShaderSource, (unsigned, int, const char **, int *), shader, 1, &source, NULL);
    CALL(void, glCompileShader, (unsigned), shader);
    CALL(void, glAttachShader, (unsigned, unsigned), program, shader);
}

static void open_context(void) {
    void *library = dlopen("libEGL.so.1", RTLD_NOW), *config;
    *(void **)&get_proc_address = dlsym(library, "eglGetProcAddress");
    const int rgba_pbuffer[] = {0x3033, 1, 0x3040, 4, 0x3021, 8, 0x3038};
    const int size[] = {0x3057, 16, 0x3056, 16, 0x3038}, es2[] = {0x3098, 2, 0x3038};
    int count;
    display = CALL(void *, eglGetDisplay, (void *), NULL);
    if (!CALL(unsigned, eglInitialize, (void *, int *, int *), display, NULL, NULL)) exit(40);
    CALL(unsigned, eglChooseConfig, (void *, const int *, void **, int, int *), display,
         rgba_pbuffer, &config, 1, &count);
    surface = CALL(void *, eglCreatePbufferSurface, (void *, void *, const int *), display, config, size);
    void *context =
        CALL(void *, eglCreateContext, (void *, void *, void *, const int *), display, config, NULL, es2);
    CALL(unsigned, eglMakeCurrent, (void *, void *, void *, void *), display, surface, surface, context);

    unsigned program = CALL(unsigned, glCreateProgram, (void), );
    attach(program, 0x8b31, "attribute vec4 corner;\nvoid main() { gl_Position = corner; }\n");
    attach(program, 0x8b30, "uniform lowp float shade;\nvoid main() { gl_FragColor = vec4(shade, 0.2, 0.4, 1); }\n");
    CALL(void, glLinkProgram, (unsigned), program);
    CALL(void, glUseProgram, (unsigned), program);
    shade = CALL(int, glGetUniformLocation, (unsigned, const char *), program, "shade");
    static const float corners[] = {-1, -1, 3, -1, -1, 3};
    CALL(void, glVertexAttribPointer, (int, int, unsigned, int, int, const void *), 0, 2, 0x1406, 0, 0, corners);
    CALL(void, glEnableVertexAttribArray, (int), 0);
}

static long long micros(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void *draw(void *count) {
    if (!display) open_context();
    for (int frame = 0; frame < atoi(count); frame++) {
        CALL(void, glUniform1f, (int, float), shade, frame / 255.0f);
        CALL(void, glDrawArrays, (unsigned, int, int), 4, 0, 3);
        CALL(unsigned, eglSwapBuffers, (void *, void *), display, surface);
    }
    return NULL;
}

// Each of the usual ways to wait for 20 ms.
static void wait_for_the_clock(void) {
    for (long long end = micros(CLOCK_MONOTONIC) + 20000; micros(CLOCK_MONOTONIC) < end;) {}
    for (long long end = micros(CLOCK_MONOTONIC) + 20000; micros(CLOCK_MONOTONIC) < end;) usleep(1000);
    long long end = micros(CLOCK_REALTIME) + 20000;
    struct timespec deadline = {end / 1000000, end % 1000000 * 1000};
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    while (micros(CLOCK_REALTIME) < end) pthread_cond_timedwait(&never, &mutex, &deadline);
}

int main(int count, char **words) {
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int at = 1; at < count; at++) {
        const char *step = words[at];
        if (!strcmp(step, "draw")) {
            draw(words[++at]);
        } else if (!strcmp(step, "threads")) {
            pthread_t threads[2];
            for (int n = 0; n < 2; n++) pthread_create(&threads[n], NULL, draw, words[at + 1]);
            for (int n = 0; n < 2; n++) pthread_join(threads[n], NULL);
            at++;
        } else if (!strcmp(step, "fork")) {
            at++;
            if (fork() == 0) {
                display = NULL;
                if (atoi(words[at]) > 0) draw(words[at]);
                exit(0);
            }
            wait(NULL);
        } else if (!strcmp(step, "renderer")) {
            puts(CALL(const char *, glGetString, (unsigned), 0x1f01));
        } else if (!strcmp(step, "pixel")) {
            unsigned char p[4];
            CALL(void, glReadPixels, (int, int, int, int, unsigned, unsigned, void *), 3, 3, 1, 1, 0x1908, 0x1401, p);
            printf("%d %d %d\n", p[0], p[1], p[2]);
        } else if (!strcmp(step, "time")) {
            printf("%lld\n", micros(CLOCK_MONOTONIC));
        } else if (!strcmp(step, "wait")) {
            wait_for_the_clock();
        } else if (!strcmp(step, "cd")) {
            if (chdir(words[++at])) return 41;
        } else if (!strcmp(step, "raise")) {
            raise(atoi(words[++at]));
        } else if (!strcmp(step, "sleep")) {
            sleep(atoi(words[++at]));
        } else if (!strcmp(step, "pause")) {
            pause();
        } else {
            return atoi(step);
        }
    }
    return 0;
}
