/*
 * As much of C and its library as the playground has, with one answer on any 64-bit Linux. It
 * prints what it works out, so that the native build can judge the emulator.
 */
#include <assert.h>
#include <complex.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <shmem.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define SHOW(format, ...) printf(format "\n", __VA_ARGS__)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Every operator, on every pair of some awkward values, comes to one digest for each type. */
static const long awkward[] = {0,        1,           -1,      2,        7,
                               -8,       127,         -128,    255,      32767,
                               65536,    INT_MAX,     INT_MIN, 1L << 32, 0x123456789ABCDEF,
                               LONG_MAX, LONG_MIN + 1};

#define MIX(value) (digest = digest * 1000003 + (unsigned long)(value))
#define OPERATORS(T)                                                                    \
    do {                                                                                \
        unsigned long digest = 0;                                                       \
        for (size_t i = 0; i < COUNT(awkward) * COUNT(awkward); i++) {                  \
            T a = (T)awkward[i / COUNT(awkward)], b = (T)awkward[i % COUNT(awkward)];   \
            MIX((T)(a + 0UL + b)), MIX((T)(a - 0UL - b)), MIX((T)(a * 1UL * b));        \
            MIX(a &b), MIX(a | b), MIX(a ^ b), MIX(~a), MIX(!a), MIX(a &&b);            \
            MIX(a < b), MIX(a <= b), MIX(a > b), MIX(a >= b), MIX(a == b), MIX(a != b); \
            MIX(a >> (b & 7)), MIX((T)((a + 0UL) << (b & 7))), MIX(a || b ? a : b);     \
            MIX((long)((double)a / 4)), MIX((long)((float)a / 8));                      \
            if (b != 0 && b + 1L != 0)                                                  \
                MIX(a / b), MIX(a % b);                                                 \
        }                                                                               \
        SHOW("%s %zu %lx", #T, sizeof(T), digest);                                      \
    } while (0)

static void numbers(void)
{
    OPERATORS(signed char);
    OPERATORS(unsigned char);
    OPERATORS(short);
    OPERATORS(unsigned short);
    OPERATORS(int);
    OPERATORS(unsigned);
    OPERATORS(long);
    OPERATORS(size_t);
    OPERATORS(bool);
    float third = 1.0F / awkward[4];
    double zero = (double)awkward[0], nan = NAN;
    SHOW("%a %a %a %a", third, third * third - 1, (double)third + 0.1, -zero);
    SHOW("%d%d%d%d%d", nan == nan, nan != nan, nan < 1, !(nan >= 1), !!isnan(nan));
    SHOW("%d %d %d", !!isinf(1 / zero), !!isfinite(third), !!signbit(-zero));
    SHOW("%lu %u %d", (unsigned long)(1e19 + zero), (unsigned)(4e9 + zero), (int)(zero - 2.9));
    unsigned long bits = (unsigned long)awkward[14];
    SHOW("%d %d %d %lx", __builtin_popcountl(bits), __builtin_clzl(bits),
         __builtin_ctz((unsigned)bits << 3), (uint64_t)__builtin_bswap64(bits));
    double complex z = CMPLX(1, 2 + zero) * (3 - I) + conj(I);
    SHOW("%g %g", creal(z), cimag(z));
}

struct node {
    int small : 3;
    unsigned wide : 20;
    long key;
    struct node *next;
    char name[5];
    union {
        float real;
        uint32_t bits;
    };
};

static struct node nodes[3] = {{-2, 99999, 1, &nodes[2], "ab\n"}, [2] = {.key = 3, .real = 1}};
static const char *const words[] = {"zero", &"one"[1], "größe \\ \""};
static int grid[2][3] = {{1, 2, 3}, {4}}, *corner = &grid[1][2] - 2;
static int (*const printer)(const char *, ...) = printf;

static struct node renamed(struct node node, char letter)
{
    node.name[0] = letter;
    node.small++;
    return node;
}

static long total(int count, ...)
{
    va_list list, again;
    va_start(list, count);
    va_copy(again, list);
    long sum = va_arg(again, int);
    while (count-- > 0) {
        sum += va_arg(list, int);
        sum += (long)va_arg(list, double);
    }
    va_end(again);
    va_end(list);
    return sum;
}

static void say(const char *format, ...)
{
    char line[8];
    va_list list;
    va_start(list, format);
    int length = vsnprintf(line, sizeof line, format, list);
    va_end(list);
    SHOW("%s %d", line, length);
}

static long fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static int counter(void)
{
    static int count = 10;
    return count++;
}

static void structure(int n)
{
    struct node copy = renamed(nodes[0], 'z');
    SHOW("%zu %d %u %s%s %x", sizeof copy, copy.small, copy.wide, copy.name, nodes->name,
         copy.next->bits);
    printer("%s %s %s %d %td\n", words[0], words[1], words[2], *corner, corner - grid[0]);
    SHOW("%ld %ld", total(2, -1, 2.5, 3, 4.0), fibonacci(15));
    say("%ld-%s", 123456L, "cut");
    for (int turn = 0; turn < 6; turn++) {
        long table[n + turn][2];
        _Alignas(64) int mostly_zero[40] = {[7] = turn};
        table[turn][1] = mostly_zero[7] + mostly_zero[39] + (uintptr_t)mostly_zero % 64;
        switch (turn) {
        case 1:
            continue;
        case 2:
            table[turn][1] += counter(); /* fall through */
        case 3:
            table[turn][1] += (int[]){100, 200}[turn - 2];
            break;
        case 5:
            goto done;
        }
        SHOW("%ld %zu", table[turn][1], sizeof table);
    }
done:;
    static _Atomic long word = 5;
    static _Atomic unsigned char byte = 255;
    long expected = 4;
    bool first = atomic_compare_exchange_strong(&word, &expected, 9);
    bool second = atomic_compare_exchange_strong(&word, &expected, 1L << 40);
    word |= 3;
    byte += 2;
    atomic_thread_fence(memory_order_seq_cst);
    SHOW("%d %d %ld %d", first, second, atomic_exchange(&word, 0), byte);
}

static int by_tens(const void *one, const void *other)
{
    return *(const short *)one / 10 - *(const short *)other / 10;
}

static void strings(void)
{
    char text[64], *end, *copy = strndup("a,b;;c!", 6), name[8];
    SHOW("[%5d|%-5d|%05ld|%+hhd|%#x|%llu|%zu|%c|%%|%*d|%.*s|%-4s]", 42, 42, -42L, 300, 255U,
         ULLONG_MAX, SIZE_MAX, 'x', -3, 7, 2, "abc", "a");
    SHOW("[%8.3f|%e|%g|%lf|%p|%" PRId64 "|%" PRIx32 "]", M_PI, 1e-9, 1e20, 0.5, NULL, INT64_MIN,
         10U);
    sprintf(text, "%d %s", snprintf(NULL, 0, "%d", 1234), "x");
    strncat(strcat(strcpy(text + 3, "-"), "yz"), "12345", 2);
    memmove(text + 1, text, strlen(text) + 1);
    SHOW("%s %zu %d %d %d %d", text, strnlen(text, 3), strcmp(text, "4") > 0,
         strncmp(text, "445", 2), memcmp(text, "5", 1) < 0, strcasecmp(text + 5, "YZ12"));
    SHOW("%s %s %s %s %s %zu %zu", strchr(text, 'x'), strrchr(text, '4'), strstr(text, "z1"),
         strpbrk(text, "yz"), (char *)memchr(text, '-', 9), strspn(text, "4 "), strcspn(text, "x"));
    for (char *part = strtok(copy, ",;"); part; part = strtok(NULL, ",;"))
        puts(strncpy(memset(text, 0, sizeof text), part, 2));
    free(copy);
    free(strdup(strerror(EINVAL)));
    long big = strtol(" -9876543210z", &end, 10);
    SHOW("%ld %s %d %ld %lld %g", big, end, atoi("12x"), atol("5000000000"), atoll("-1"),
         atof(".5"));
    SHOW("%lu %llu %lld %g %g", strtoul("ffffffffff", NULL, 16), strtoull("0777", NULL, 0),
         strtoll("99999999999999999999", NULL, 10), strtod("1e3", NULL), strtof("0.1", NULL));
    SHOW("%d", errno == ERANGE);
    size_t size = SIZE_MAX;
    double real;
    int count =
        sscanf("-5000000000 7 x ab]c 2.5", "%ld %zu %*c %7[]a-c] %lf", &big, &size, name, &real);
    SHOW("%d %ld %zu %s %g", count, big, size, name, real);
    int (*const classes[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
                                   islower, isprint, ispunct, isspace, isupper, isxdigit};
    for (size_t i = 0; i < COUNT(classes); i++)
        putchar('0' + !!classes[i]('f') + 2 * !!classes[i](' '));
    fputc(toupper('a'), stdout);
    putc(tolower('B'), stdout);
    fwrite("cd", 1, 2, stdout);
    fputs("\n", stdout);
    fflush(NULL);
    setvbuf(stdout, NULL, _IONBF, 0);
    setbuf(stdout, NULL);
    fprintf(stderr, "%s\n", getenv("PGASIM_NO_SUCH_NAME") ? "set" : "unset");
    count = scanf("%ld", &big);
    count += getchar();
    count += fgetc(stdin);
    count += getc(stdin);
    SHOW("%d %ld %s", count, big, fgets(text, sizeof text, stdin));
    SHOW("%d", fscanf(stdin, "%ld", &big) == EOF && feof(stdin));
}

static void the_rest(void)
{
    short values[] = {31, 12, 35, 7, 19, 30, 11, 2, 33}, key = 0;
    qsort(values, COUNT(values), sizeof *values, by_tens);
    for (size_t i = 0; i < COUNT(values); i++)
        printf("%d ", values[i]);
    SHOW("%d", *(short *)bsearch(&key, values, COUNT(values), sizeof *values, by_tens));
    unsigned seed = 7;
    for (int turn = 0; turn < 2; turn++) {
        SHOW("%d %d %ld", rand(), rand_r(&seed), lrand48());
        SHOW("%ld %a", random(), drand48());
        SHOW("%ld", mrand48());
        srandom(0);
        srand(4000000000U);
        srand48(-5);
    }
    void *aligned = NULL;
    long *block = realloc(calloc(4, sizeof *block), 4096);
    int status = posix_memalign(&aligned, 256, 10);
    SHOW("%ld %d %d %d", block[3], status, (int)((uintptr_t)aligned % 256), !malloc(SIZE_MAX / 2));
    free(aligned_alloc(64, 64));

    double x = 0.3 + (double)awkward[0], whole;
    int exponent;
    double fraction = modf(frexp(x * 100, &exponent) * 4, &whole);
    SHOW("%g %g %d %ld %ld %ld %lld", fraction, whole, exponent, lround(x * 1e11), lroundf(x * 5),
         lrint(x * 10), llround(-x * 5));
    SHOW("%.12g", fabs(-x) + floor(x) + ceil(x) + trunc(x) + round(x) + rint(x) + nearbyint(x) +
                      sqrt(x) + cbrt(x) + exp(x) + exp2(x) + expm1(x) + erf(x) + log(x) + log2(x) +
                      log10(x) + log1p(x) + sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) +
                      sinh(x) + cosh(x) + tanh(x) + pow(x, x) + fmod(1, x) + atan2(x, 2) +
                      hypot(x, 1) + fmin(x, 0) + fmax(x, 1) + copysign(x, -1) + fma(x, x, x) +
                      ldexp(x, 3) + nextafter(x, 1));
    SHOW("%.5g %d %ld", sqrtf(x) + fabsf((float)x) + powf(x, 2), abs((int)awkward[5]),
         labs(awkward[16]));

    struct timespec before, after, nap = {1, 500};
    struct timeval now;
    clock_gettime(CLOCK_MONOTONIC, &before);
    sleep(1);
    usleep(1000);
    nanosleep(&nap, NULL);
    sched_yield();
    gettimeofday(&now, NULL);
    timespec_get(&after, TIME_UTC);
    time_t seconds = time(&seconds);
    SHOW("%ld %ld %ld %ld %ld %d", after.tv_sec, after.tv_nsec - before.tv_nsec, now.tv_usec,
         seconds, clock(), getpid());
}

/* The routines whose arguments are longs, sizes or handles. */
static void wide_routines(void)
{
    static long flags[3] = {-1, 1L << 40, -1}, lock, sum;
    static size_t size;
    size_t indices[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
    shmem_team_t team = (shmem_team_t)-1;
    shmem_ctx_t context = (shmem_ctx_t)-1;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, 1, NULL, 0, &team);
    shmem_team_create_ctx(team, SHMEM_CTX_PRIVATE, &context);
    shmem_ctx_size_p(context, &size, 1UL << 50, 0);
    shmem_ctx_destroy(context);
    size_t found = shmem_long_test_some(flags, 3, indices, NULL, SHMEM_CMP_LT, 0);
    SHOW("%zx %zu %zu %zu %zx", size, found, indices[0], indices[1],
         shmem_long_test_any(flags, 3, NULL, SHMEM_CMP_EQ, 0));
    shmem_set_lock(&lock);
    SHOW("%lx", shmem_atomic_fetch_add(&flags[1], 1L << 41, 0));
    shmem_clear_lock(&lock);
    shmem_wait_until(&flags[1], SHMEM_CMP_GT, 1L << 41);
    shmem_long_max_reduce(team, &sum, &flags[1], 1);
    SHOW("%lx %d", sum, !shmem_malloc((size_t)1 << 32));
}

static void at_exit(void)
{
    puts("at exit");
}

__attribute__((constructor)) static void first(void)
{
    puts("constructed");
}

__attribute__((destructor)) static void last(void)
{
    puts("destructed");
}

int main(int argc, char **argv)
{
    SHOW("%d %s %d", argc, argv[1], argv[argc] == NULL);
    atexit(at_exit);
    numbers();
    structure(argc);
    strings();
    the_rest();
    shmem_init();
    wide_routines();
    shmem_finalize();
}
