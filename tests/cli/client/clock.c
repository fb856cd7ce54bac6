// The ways to read the time and to wait for it.
#include "client.h"

#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <threads.h>

#define SPEC(time) (&(struct timespec){(time) / 1000000000, (time) % 1000000000})
#define VAL(time) (&(struct timeval){(time) / 1000000000, (time) % 1000000000 / 1000})
#define WAY(name) if (!strcmp(way, name))

// A limiter's period: 20 ms, which is longer than a frame at 60 Hz.
static const long long PERIOD = 20000000;

static void *sleep_for_ever(void *unused) {
    for (;;) pause();
    return unused;
}

static void *tick_for_ever(void *file) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (write(*(int *)file, "", 1) == 1) usleep(1000);
    return NULL;
}

static void ignore(int signal) { (void)signal; }

static int timer_file(void) {
    static int file;
    return file ? file : (file = timerfd_create(CLOCK_MONOTONIC, 0));
}

static int expire_at(long long deadline) {
    timerfd_settime(timer_file(), TFD_TIMER_ABSTIME, &(struct itimerspec){{0, 0}, *SPEC(deadline)}, NULL);
    return timer_file();
}

static void wait_for_files(const char *way, long long deadline, long long left) {
    struct epoll_event event = {.events = EPOLLIN, .data.u64 = 7};
    long long expiries;
    static int set, ends[2];
    if (!set) epoll_ctl(set = epoll_create1(0), EPOLL_CTL_ADD, timer_file(), &event);
    WAY("poll") poll(NULL, 0, left / 1000000);
    WAY("ppoll") ppoll(NULL, 0, SPEC(left), NULL);
    WAY("select") select(0, NULL, NULL, NULL, VAL(left));
    WAY("pselect") pselect(0, NULL, NULL, NULL, SPEC(left), NULL);
    WAY("epoll_wait") epoll_wait(set, &event, 1, left / 1000000);
    WAY("epoll_pwait") epoll_pwait(set, &event, 1, left / 1000000, NULL);
    WAY("timerfd") if (read(expire_at(deadline), &expiries, 8) != 8 || expiries != 1) exit(42);
    WAY("timerfd-poll") poll(&(struct pollfd){expire_at(deadline), POLLIN, 0}, 1, -1);
    WAY("timerfd-epoll") expire_at(deadline), epoll_wait(set, &event, 1, -1);
    WAY("timerfd-periodic") {
        struct itimerspec setting;
        timerfd_gettime(timer_file(), &setting);
        if (!setting.it_interval.tv_nsec)
            timerfd_settime(timer_file(), 0, &(struct itimerspec){*SPEC(PERIOD), *SPEC(left)}, NULL);
        if (read(timer_file(), &expiries, 8) != 8 || expiries != 1) exit(42);
    }
    WAY("woken") {
        pthread_t thread;
        if (!ends[0] && !pipe(ends)) pthread_create(&thread, NULL, tick_for_ever, &ends[1]);
        if (ppoll(&(struct pollfd){ends[0], POLLIN, 0}, 1, SPEC(left), NULL) && read(ends[0], &expiries, 8) < 0) exit(42);
    }
    WAY("unseen") {
        if (!ends[0]) socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
        setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, VAL(left), sizeof(struct timeval));
        recv(ends[0], &expiries, 1, 0);
    }
}

static void wait_for_threads(const char *way, long long deadline, long long left) {
    static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    static pthread_t endless;
    struct timespec *calendar = SPEC(nanos(CLOCK_REALTIME) + left);
    int word = 0;
    sem_t empty;
    mtx_t mutex;
    cnd_t condition;
    pthread_mutex_trylock(&held);
    sem_init(&empty, 0, 0);
    if (strstr(way, "join") && !endless) pthread_create(&endless, NULL, sleep_for_ever, NULL);
    WAY("cond") pthread_cond_timedwait(&never, &held, calendar);
    WAY("cond-clock") pthread_cond_clockwait(&never, &held, CLOCK_MONOTONIC, SPEC(deadline));
    WAY("mutex") pthread_mutex_timedlock(&held, calendar);
    WAY("mutex-clock") pthread_mutex_clocklock(&held, CLOCK_MONOTONIC, SPEC(deadline));
    WAY("join") pthread_timedjoin_np(endless, NULL, calendar);
    WAY("join-clock") pthread_clockjoin_np(endless, NULL, CLOCK_MONOTONIC, SPEC(deadline));
    WAY("semaphore") sem_timedwait(&empty, calendar);
    WAY("c11") mtx_init(&mutex, mtx_plain), mtx_lock(&mutex), cnd_init(&condition), cnd_timedwait(&condition, &mutex, calendar);
    WAY("futex") syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, SPEC(left));
    WAY("futex-absolute") syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, 0, SPEC(deadline), NULL, -1);
}

static void wait_for_signals(const char *way, long long deadline, long long left) {
    static timer_t timer;
    struct timespec rest = *SPEC(left);
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    WAY("interrupted") {
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 900}, {0, 900}}, NULL);
        while (nanosleep(&rest, &rest)) {}
        return;
    }
    sigprocmask(SIG_BLOCK, &alarms, NULL);
    WAY("sigtimedwait") sigtimedwait(&alarms, NULL, SPEC(left));
    WAY("setitimer") setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, *VAL(left + 999)}, NULL), sigwaitinfo(&alarms, NULL);
    WAY("timer") {
        timer_create(CLOCK_MONOTONIC, NULL, &timer);
        timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){{0, 0}, *SPEC(deadline)}, NULL);
        sigwaitinfo(&alarms, NULL);
        timer_delete(timer);
    }
}

// Waits until the next period begins.
static void limit(const char *way) {
    static long long deadline;
    if (!deadline) deadline = nanos(CLOCK_MONOTONIC) / PERIOD * PERIOD;
    deadline += PERIOD;
    for (long long left; (left = deadline - nanos(CLOCK_MONOTONIC)) > 0;) {
        WAY("spin") continue;
        WAY("usleep") usleep(1000);
        WAY("yield") sched_yield();
        WAY("nanosleep") nanosleep(SPEC(left), NULL);
        WAY("thrd_sleep") thrd_sleep(SPEC(left), NULL);
        WAY("absolute") clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, SPEC(deadline), NULL);
        wait_for_files(way, deadline, left);
        wait_for_threads(way, deadline, left);
        wait_for_signals(way, deadline, left);
    }
}

// In milliseconds.
static long long read_by(const char *way) {
    struct timespec spec;
    struct timeval val;
    struct tms used;
    WAY("timespec_get") return timespec_get(&spec, TIME_UTC), spec.tv_sec * 1000 + spec.tv_nsec / 1000000;
    WAY("gettimeofday") return gettimeofday(&val, NULL), val.tv_sec * 1000 + val.tv_usec / 1000;
    WAY("time") return time(NULL) * 1000;
    WAY("clock") return clock() * 1000 / CLOCKS_PER_SEC;
    WAY("times") return times(&used) * 1000 / sysconf(_SC_CLK_TCK);
    WAY("kernel") return syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &spec), spec.tv_sec * 1000 + spec.tv_nsec / 1000000;
    return nanos(atoi(way)) / 1000000;
}

int clock_step(const char *way, const char *word) {
    pthread_t thread;
    static int nowhere;
    WAY("limit") return limit(word), 1;
    WAY("read") return printf("%lld\n", read_by(word));
    WAY("ticker") return nowhere = fileno(fopen(word, "w")), !pthread_create(&thread, NULL, tick_for_ever, &nowhere);
    return 0;
}
