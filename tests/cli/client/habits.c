// What programs do to their own process.
#include "client.h"

#include <fenv.h>
#include <sys/signalfd.h>
#include <ucontext.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static unsigned float_mode(void) {
#ifdef __x86_64__
    return _mm_getcsr();
#else
    return fegetround() | fegetexcept();
#endif
}

static void set_float_mode(const char *mode) {
#ifdef __x86_64__
    if (!strcmp(mode, "flush")) _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
    if (!strcmp(mode, "up")) fesetround(FE_UPWARD);
    if (!strcmp(mode, "zero")) fesetround(FE_TOWARDZERO);
    if (!strcmp(mode, "trap")) feenableexcept(FE_ALL_EXCEPT);
}

static void note_mode(int source, int kind, int id, int severity, int len, const char *text, unsigned *mode) {
    (void)source, (void)kind, (void)id, (void)severity, (void)len, (void)text;
    *mode = float_mode();
}

// Draws in a mode, prints a hash of the picture, and fails if the mode is ever not the program's.
static void draw_in_mode(const char *mode) {
    unsigned pixels[16 * 16], hash = 0, in_callback = 0;
    set_float_mode(mode);
    feclearexcept(FE_ALL_EXCEPT);
    unsigned own = float_mode();
    open_context();
    use_fragment_shader("precision highp float; void main() { vec2 at = gl_FragCoord.xy;"
                        "float tiny = at.x * 1e-34 * exp2(-at.y), rounded = at.x / 3.0 * at.y / 7.0;"
                        "gl_FragColor = vec4(fract(rounded * 65536.0), tiny > 0.0, 1.0 / floor(at.x), 0.1 * 3.0); }");
    cover();
    CALL(void, glReadPixels, (int, int, int, int, unsigned, unsigned, void *), 0, 0, 16, 16, 0x1908, 0x1401, pixels);
    CALL(unsigned, eglSwapBuffers, (void *, void *), display, surface);
    CALL(void, glDebugMessageCallbackKHR, (void *, void *), (void *)note_mode, &in_callback);
    CALL(void, glEnable, (unsigned), 0x92e0);
    CALL(void, glEnable, (unsigned), 0);
    if (float_mode() != own || in_callback != own) exit(43);
    for (int at = 0; at < 16 * 16; at++) hash = hash * 31 + pixels[at];
    printf("%x\n", hash);
}

static void *draw_and_show(void *unused) {
    draw("3");
    printf("%x\n", read_pixel());
    return unused;
}

static void draw_in_coroutine(void) { draw_and_show(NULL); }

// The coroutine's stack, which the main thread owns, lies above this thread's.
static void *switch_stacks(void *stack) {
    ucontext_t thread, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = *(stack_t *)stack;
    coroutine.uc_link = &thread;
    makecontext(&coroutine, draw_in_coroutine, 0);
    swapcontext(&thread, &coroutine);
    return NULL;
}

static void draw_on_stack(int kib, int is_coroutine) {
    char memory[1 << 20] = {0}, *bottom = memory + sizeof memory - kib * 1024;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (!is_coroutine) pthread_attr_setstacksize(&attributes, kib * 1024);
    stack_t stack = {.ss_sp = bottom, .ss_size = kib * 1024};
    pthread_create(&thread, &attributes, is_coroutine ? switch_stacks : draw_and_show, &stack);
    pthread_join(thread, NULL);
    for (char *below = memory; below < bottom; below++) if (*below) exit(44);
}

// Takes a signal through a file, which works only if no thread takes it first.
static void take_signal(int signal) {
    struct signalfd_siginfo taken;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), signal);
    usleep(100000);
    if (read(signalfd(-1, &set, 0), &taken, sizeof taken) > 0) printf("%d\n", taken.ssi_signo);
}

// Makes textures of this side until there is an error, and prints it.
static void exhaust_memory(int side) {
    void *texels = calloc(side * side, 4);
    unsigned error = 0;
    open_context();
    for (unsigned name = 1; !error; name++) {
        CALL(void, glBindTexture, (unsigned, unsigned), 0xde1, name);
        CALL(void, glTexImage2D, (int, int, int, int, int, int, int, int, void *), 0xde1, 0, 0x1908, side, side, 0,
             0x1908, 0x1401, texels);
        error = CALL(unsigned, glGetError, (void), );
    }
    printf("%x\n", error);
}

// Prints the first look at a fence after a draw, and how the looks end.
static void look_at_fence(long long timeout) {
    open_context();
    cover();
    void *fence = CALL(void *, eglCreateSyncKHR, (void *, int, int *), display, 0x30f9, NULL);
    for (int looks = 0, answer = 0; answer != 0x30f6; looks++) {
        answer = CALL(int, eglClientWaitSyncKHR, (void *, void *, int, long long), display, fence, 1, timeout);
        if (looks == 0 || answer != 0x30f5) printf("%x\n", answer);
    }
}

int habit_step(const char *step, const char *word) {
    if (!strcmp(step, "float-mode")) draw_in_mode(word);
    else if (!strcmp(step, "stack")) draw_on_stack(atoi(word), 0);
    else if (!strcmp(step, "coroutine")) draw_on_stack(atoi(word), 1);
    else if (!strcmp(step, "signalfd")) take_signal(atoi(word));
    else if (!strcmp(step, "exhaust")) exhaust_memory(atoi(word));
    else if (!strcmp(step, "fence")) look_at_fence(atoll(word));
    else return 0;
    return 1;
}
