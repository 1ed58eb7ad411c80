/* Each PE behaves as a process of its own. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cases.h"

#include <err.h>
#include <errno.h>
#include <fenv.h>
#include <getopt.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

static long initialized = 5, zeroed[1 << 20];
static _Thread_local int mine = 3;

CASE(own_variables, "ok", "", "")
{
    static int calls;
    assert(initialized == 5 && zeroed[999999] == 0 && mine == 3 && ++calls == 1);
    initialized = zeroed[999999] = mine = errno = me + 10;
    shmem_barrier_all();
    assert(errno == me + 10 && mine == me + 10 && shmem_g(&zeroed[999999], 1 - me) == 11 - me);
}

CASE(own_random_numbers, "ok", "", "")
{
    assert(rand() == 1804289383); /* the first number of glibc's default sequence */
    srand((unsigned)me);
    srand48(me);
    int first = rand();
    double fraction = drand48();
    srand((unsigned)me);
    srand48(me);
    shmem_barrier_all();
    assert(rand() == first && drand48() == fraction);
}

CASE(own_option_scan, "ok", "-a -b -n=7 --size=9 then x y", "")
{
    char *words[] = {"program", "x", "-abn7", "y", "--size", "9", NULL};
    const struct option names[] = {{"size", required_argument, NULL, 's'}, {0}};
    for (int letter; (letter = getopt_long(6, words, "abn:", names, NULL)) != -1;) {
        shmem_barrier_all();
        if (letter == 's')
            printf("--size=%s ", optarg);
        else
            printf(letter == 'n' ? "-%c=%s " : "-%c ", letter, optarg);
    }
    printf("then %s %s\n", words[optind], words[optind + 1]);
}

CASE(own_surroundings, "ok", "node1 1001 b", "")
{
    char host[32], words[] = "a b";
    assert(!getenv("PGASIM_TEST_PE") && strcmp(strtok(words, " "), "a") == 0);
    setenv("PGASIM_TEST_PE", me ? "1" : "0", 1);
    assert(me == 0 || chdir("/") == 0);
    shmem_barrier_all();
    assert(getenv("PGASIM_TEST_PE")[0] == '0' + me && access("program", F_OK) == -me);
    gethostname(host, sizeof host);
    printf("%s %d %s\n", host, getpid(), strtok(NULL, " "));
}

/* 1 + 2^-80 lies between two doubles, and only rounding up leaves 1. */
CASE(own_rounding, "ok", "", "")
{
    volatile double tiny = 0x1p-80;
    fesetround(me ? FE_UPWARD : FE_DOWNWARD);
    for (int round = 0; round < 2; round++) {
        shmem_barrier_all();
        assert((1 + tiny > 1) == me && fegetround() == (me ? FE_UPWARD : FE_DOWNWARD));
    }
}

CASE(whole_lines, "ok", "PE 1 says more than one thing", "")
{
    printf("PE %d ", me);
    fflush(stdout);
    shmem_barrier_all();
    fputs("says ", stdout);
    assert(write(fileno(stdout), "more ", 5) == 5);
    shmem_barrier_all();
    printf("than one thing");
}

CASE(pointers_are_simulated, "ok", "heap at 0xff000", "")
{
    static void *pointers[4];
    pointers[0] = shmem_malloc(8);
    pointers[1] = malloc(8);
    pointers[2] = &(int){0};
    pointers[3] = stdout;
    printf("heap at %p, others at %p %p %p\n", pointers[0], pointers[1], pointers[2], pointers[3]);
}

CASE(virtual_time, "ok", "", "")
{
    struct timeval before, after;
    gettimeofday(&before, NULL);
    sleep(1000);
    usleep(20);
    nanosleep(&(struct timespec){0, 3000}, NULL);
    gettimeofday(&after, NULL);
    assert(after.tv_sec - before.tv_sec == 1000 && after.tv_usec - before.tv_usec >= 23);
}

CASE(private_heap, "ok", "", "")
{
    char *text = strdup("one\ntwo, which is a good deal longer than the first and its block\n"),
         *line = malloc(2);
    size_t capacity = 2;
    FILE *file = fmemopen(text, strlen(text), "r");
    assert(getline(&line, &capacity, file) == 4 && getline(&line, &capacity, file) == 62);
    fclose(file);
    line = realloc(line, 1 << 20);
    assert(strncmp(line, "two", 3) == 0);
    memset(line, 1, 1 << 20);
    free(line);
    line = calloc(1, 1 << 20);
    assert(line[0] == 0 && line[(1 << 20) - 1] == 0 &&
           (uintptr_t)aligned_alloc(4096, 1) % 4096 == 0);
    assert(!malloc((size_t)1 << 50) && errno == ENOMEM);
    free(realpath(".", NULL));
}

static void say_first(void)
{
    printf("first ");
}

static void say_second(void)
{
    printf("second\n");
}

BARE_CASE(exit_handlers, "ok", "first second", "")
{
    shmem_init();
    atexit(shmem_finalize);
    atexit(say_second);
    atexit(say_first);
    exit(0);
}

BARE_CASE(old_style, "ok", "PE 1 of 2 got 1", "")
{
    start_pes(0);
    long *box = shmalloc(sizeof *box);
    shmem_long_p(box, 1, 1 - _my_pe());
    shmem_barrier_all();
    printf("PE %d of %d got %ld\n", _my_pe(), _num_pes(), *box);
    extern int my_pe(void), num_pes(void);
    assert(my_pe() == _my_pe() && num_pes() == _num_pes());
}

CASE(failing_exit, "exit", "PE 1 exited with status 3", "")
{
    if (me == 1)
        exit(3); /* here */
}

CASE(exit_inside_the_c_library, "exit", "program: no 'x': No such file or directory", "")
{
    if (!fopen("x", "r"))
        err(2, "no '%s'", "x"); /* here */
}

CASE(failing_global_exit, "exit", "status 4", "")
{
    if (me == 1)
        shmem_global_exit(4); /* here */
}

/* ---- Crashes ---- */

CASE(null_pointer, "crash", "PE 1 crashed: segmentation fault, through a NULL pointer", "")
{
    int *volatile nowhere = NULL;
    if (me == 1)
        *nowhere = 1; /* here */
}

CASE(inside_the_c_library, "crash", "segmentation fault", "")
{
    printf("%d\n", atoi((char *)8)); /* here */
}

CASE(null_function, "crash", "segmentation fault", "")
{                                       /* here */
    ((void (*volatile)(void)){NULL})(); /* here */
}

CASE(writing_a_literal, "crash", "on writing to a constant", "")
{
    *(char *)"text" = 'n'; /* here */
}

static int descend(int depth)                      /* here */
{                                                  /* here */
    return depth < 0 ? 0 : descend(depth + 1) + 1; /* here */
}

CASE(endless_recursion, "crash", "stack overflow", "")
{
    descend(0);
}

CASE(huge_array, "crash", "stack overflow", "")
{
    char array[((size_t)1 << 30) + (size_t)me]; /* here */
    memset(array, 0, sizeof array);
}

static void fill_for_ever(int *array)
{
    for (;;)
        *array++ = 7; /* here */
}

CASE(off_the_globals, "crash", "past the end of its global variables", "")
{
    static int array[4];
    memset(array, 0, 64 << 20); /* here */
}

CASE(off_a_malloc_block, "crash", "past the end of what malloc gave it", "")
{
    fill_for_ever(malloc(8));
}

CASE(off_the_stack, "crash", "past the top of its stack", "")
{
    fill_for_ever((int[4]){0});
}

#ifdef __x86_64__ /* on arm64 it gives 0 */
CASE(division_by_zero, "crash", "PE 0 crashed: integer division by zero", "")
{
    printf("%ld\n", initialized / me); /* here */
}
#endif

CASE(failed_assertion, "crash", "PE 1 crashed: the assertion `me == 0` failed", "")
{
    assert(me == 0); /* here */
}

CASE(aborting, "crash", "it called abort", "")
{
    signal(SIGABRT, SIG_IGN);
    abort(); /* here */
}

CASE(double_free, "crash", "already freed", "")
{
    void *volatile block = malloc(8);
    free(block);
    free(block); /* here */
}

CASE(wrong_free, "crash", "that needs shmem_free", "")
{
    free(shmem_malloc(8)); /* here */
}

/* ---- Threads ---- */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t done;
static int started, finished, slots[2];

static void count_finished(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&mutex);
    finished++;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&mutex);
}

static void make_key(void)
{
    started++;
    pthread_key_create(&key, count_finished);
}

static void *take_part(void *argument)
{
    int number = argument != NULL;
    pthread_once(&once, make_key);
    pthread_setspecific(key, &slots[number]);
    slots[number] = errno = mine += number;
    pthread_barrier_wait(&barrier);
    assert(slots[1 - number] == 4 - number && mine == 3 + number && errno == mine);
    assert(pthread_getspecific(key) == &slots[number]);
    shmem_ctx_t ctx;
    shmem_ctx_create(SHMEM_CTX_PRIVATE, &ctx);
    shmem_atomic_inc(ctx, &initialized, 0);
    shmem_ctx_destroy(ctx);
    sem_post(&done);
    pthread_exit(argument);
}

CASE(posix_threads, "ok", "", "--pes 1")
{
    pthread_t threads[2];
    void *result;
    sem_init(&done, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&threads[0], NULL, take_part, NULL);
    pthread_create(&threads[1], NULL, take_part, &result);
    pthread_detach(threads[0]);
    pthread_mutex_lock(&mutex);
    while (finished < 2)
        pthread_cond_wait(&changed, &mutex);
    assert(pthread_mutex_trylock(&mutex) == EBUSY);
    pthread_mutex_unlock(&mutex);
    assert(sem_wait(&done) == 0 && sem_trywait(&done) == 0 && sem_trywait(&done) == -1 &&
           errno == EAGAIN);
    assert(pthread_join(threads[1], &result) == 0 && result == &result);
    assert(started == 1 && initialized == 7);
}

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void *use_other_locks(void *unused)
{
    while (pthread_mutex_trylock(&recursive) != 0)
        continue;
    assert(pthread_mutex_lock(&recursive) == 0 && pthread_mutex_unlock(&recursive) == 0);
    usleep(1);
    started++;
    pthread_mutex_unlock(&recursive);

    pthread_rwlock_wrlock(&table_lock);
    finished++;
    pthread_rwlock_unlock(&table_lock);
    pthread_rwlock_rdlock(&table_lock);
    assert(finished > 0 && pthread_rwlock_trywrlock(&table_lock) == EBUSY);
    pthread_rwlock_unlock(&table_lock);
    return unused;
}

static void print_counts(void)
{
    printf("%d and %d\n", started, finished);
}

BARE_CASE(main_thread_leaves_first, "ok", "2 and 2", "--pes 1")
{
    pthread_t thread;
    atexit(print_counts);
    pthread_create(&thread, NULL, use_other_locks, NULL);
    pthread_create(&thread, NULL, use_other_locks, NULL);
    pthread_exit(NULL);
}

static void *exit_from_here(void *unused)
{
    (void)unused;
    exit(0);
}

CASE(another_thread_exits, "ok", "", "")
{
    pthread_t thread;
    pthread_create(&thread, NULL, exit_from_here, NULL);
    pthread_join(thread, NULL);
    abort();
}

static int triple(void *number)
{
    return 3 * *(int *)number;
}

CASE(c11_threads, "ok", "", "")
{
    thrd_t thread;
    int result;
    thrd_create(&thread, triple, &(int){-5});
    assert(thrd_join(thread, &result) == thrd_success && result == -15);
}

CASE(timed_wait, "ok", "", "")
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 60;
    pthread_mutex_lock(&mutex);
    assert(pthread_cond_timedwait(&changed, &mutex, &deadline) == ETIMEDOUT);
    assert(time(NULL) >= deadline.tv_sec);
}

static void *wait_for_ever(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&mutex);
    for (;;)
        pthread_cond_wait(&changed, &mutex); /* here */
}

CASE(exit_ends_other_threads, "ok", "", "")
{
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_ever, NULL);
}

CASE(threads_in_deadlock, "deadlock", "waits for another of its threads", "")
{
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_ever, NULL);
    pthread_join(thread, NULL);
}

CASE(foreign_unlock, "lock-misuse", "a mutex that it does not hold", "")
{
    pthread_mutex_unlock(&mutex); /* here */
}
