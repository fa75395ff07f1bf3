#include "montecarlo.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

struct settings {
    size_t device, options, samples, batches;
    bool skip_check;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case 'd':
        settings->device = parse_count(text, 0, state);
        return 0;
    case 'o':
        settings->options = parse_count(text, 1, state);
        return 0;
    case 's':
        settings->samples = parse_count(text, 256, state);
        return 0;
    case 'b':
        settings->batches = parse_count(text, 1, state);
        return 0;
    case 'n':
        settings->skip_check = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static struct settings parse_settings(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"device", 'd', "N", 0, "Use device N, as listed (default 0)", 0},
        {"options", 'o', "N", 0, "Price N options (default 4096)", 0},
        {"samples", 's', "N", 0, "Simulate N prices for each (default 4096)", 0},
        {"batches", 'b', "N", 0, "Split the work into N launches (default 4)", 0},
        {"no-check", 'n', NULL, 0, "Do not compare with the formula", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse_option,
        .doc = "Prices European call options by Monte Carlo simulation with OpenCL, and checks "
               "them against the Black-Scholes formula."};
    struct settings settings = {.options = 4096, .samples = 4096, .batches = 4};
    argp_parse(&parser, argc, argv, 0, NULL, &settings);
    return settings;
}

static float random_between(unsigned short seed[3], double low, double high)
{
    return (float)(low + (high - low) * erand48(seed));
}

/* One allocation, at `spot`, holds all five arrays. */
static struct portfolio make_portfolio(size_t count)
{
    float *all = calloc(5 * count, sizeof *all);
    if (!all)
        err(EXIT_FAILURE, "cannot hold %zu options", count);
    struct portfolio portfolio = {
        count, all, all + count, all + 2 * count, all + 3 * count, all + 4 * count};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < count; i++) {
        portfolio.spot[i] = random_between(seed, 20, 80);
        portfolio.strike[i] = portfolio.spot[i] * random_between(seed, 0.8, 1.1);
        portfolio.years[i] = random_between(seed, 0.5, 3);
    }
    return portfolio;
}

static double normal_cdf(double x)
{
    return erfc(-x / M_SQRT2) / 2;
}

static double black_scholes(double spot, double strike, double years)
{
    double spread = VOLATILITY * sqrt(years);
    double discounted_strike = strike * exp(-RISK_FREE_RATE * years);
    double d1 = log(spot / discounted_strike) / spread + spread / 2;
    return spot * normal_cdf(d1) - discounted_strike * normal_cdf(d1 - spread);
}

/* A sound estimate is on average 0.8 standard errors from the truth. The limit adds five times that
 * average's own deviation, and an allowance for sums in single precision. */
static bool matches_formula(const struct portfolio *portfolio)
{
    double difference = 0;
    double standard_error = 0;
    double value = 0;
    double count = (double)portfolio->count;
    for (size_t i = 0; i < portfolio->count; i++) {
        double exact = black_scholes(portfolio->spot[i], portfolio->strike[i], portfolio->years[i]);
        difference += fabs(portfolio->price[i] - exact);
        standard_error += portfolio->error[i];
        value += exact;
    }
    bool matches = difference <= standard_error * (1 + 3 / sqrt(count)) + value * 1e-3;
    printf(
        "Against Black-Scholes: %s (off by %.2f%% on average, with a standard error of %.2f%%)\n",
        matches ? "passed" : "FAILED", 100 * difference / value, 100 * standard_error / value);
    return matches;
}

int main(int argc, char **argv)
{
    struct settings settings = parse_settings(argc, argv);
    cl_device_id device = devices_select(settings.device);
    struct portfolio portfolio = make_portfolio(settings.options);

    double seconds = pricer_run(device, &portfolio, settings.samples, settings.batches);
    printf("Priced %zu options with %zu samples each in %.3f s\n", settings.options,
           settings.samples, seconds);
    printf("Options per second: %.0f\n", (double)settings.options / seconds);

    bool passed = settings.skip_check || matches_formula(&portfolio);
    free(portfolio.spot);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
