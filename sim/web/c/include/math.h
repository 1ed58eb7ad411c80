#ifndef PGASIM_MATH_H
#define PGASIM_MATH_H

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define HUGE_VAL __builtin_huge_val()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define isnan(x) (!(__builtin_fabs(x) >= 0))
#define isinf(x) (__builtin_fabs(x) == HUGE_VAL)
#define isfinite(x) (__builtin_fabs(x) < HUGE_VAL)
#define signbit(x) __builtin_signbit(x)

/* clang-format off */
#define PGASIM_UNARY(name) double name(double); float name##f(float);
#define PGASIM_BINARY(name) double name(double, double); float name##f(float, float);

PGASIM_UNARY(fabs) PGASIM_UNARY(floor) PGASIM_UNARY(ceil) PGASIM_UNARY(trunc) PGASIM_UNARY(round)
PGASIM_UNARY(rint) PGASIM_UNARY(nearbyint) PGASIM_UNARY(sqrt) PGASIM_UNARY(cbrt)
PGASIM_UNARY(exp) PGASIM_UNARY(exp2) PGASIM_UNARY(expm1) PGASIM_UNARY(erf)
PGASIM_UNARY(log) PGASIM_UNARY(log2) PGASIM_UNARY(log10) PGASIM_UNARY(log1p)
PGASIM_UNARY(sin) PGASIM_UNARY(cos) PGASIM_UNARY(tan) PGASIM_UNARY(asin) PGASIM_UNARY(acos)
PGASIM_UNARY(atan) PGASIM_UNARY(sinh) PGASIM_UNARY(cosh) PGASIM_UNARY(tanh)
PGASIM_BINARY(pow) PGASIM_BINARY(fmod) PGASIM_BINARY(atan2) PGASIM_BINARY(hypot)
PGASIM_BINARY(fmin) PGASIM_BINARY(fmax) PGASIM_BINARY(copysign) PGASIM_BINARY(nextafter)

double fma(double, double, double);
double ldexp(double, int);
double frexp(double, int *);
double modf(double, double *);
long lround(double);
long lroundf(float);
long lrint(double);
long long llround(double);
/* clang-format on */

#endif
