#include "model/spending.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const long long USAGE_MOST_TOKENS = 1LL << 53;

/* What Anthropic adds for writing to its prompt cache. */
static const double CACHE_WRITE_FACTOR = 1.25;

bool price_parse(struct arena *arena, const char *text, struct price *price)
{
    const char *at = strrchr(text, '=');
    if (!at || at == text)
        return false;
    *price = (struct price){.model = arena_strndup(arena, text, (size_t)(at - text))};
    double *rates[] = {&price->input, &price->output, &price->cached};
    size_t count = 0;
    do {
        at += at[1] == '$' ? 2 : 1;
        if (!isdigit((unsigned char)*at) && *at != '.')
            return false;
        char *end;
        *rates[count] = strtod(at, &end);
        if (end == at || !isfinite(*rates[count++]))
            return false;
        at = end;
    } while (*at == '/' && count < COUNT_OF(rates));
    if (count == 2)
        price->cached = price->input;
    return !*at && count >= 2;
}

const struct price *price_find(struct prices prices, const char *model)
{
    for (size_t i = prices.count; i-- > 0;)
        if (text_equal(prices.items[i].model, model))
            return &prices.items[i];
    return NULL;
}

struct usage price_usage(const struct price *price, struct usage usage)
{
    if (usage.priced || !price)
        return usage;
    double plain = fmax((double)(usage.input - usage.cached - usage.cache_write), 0);
    usage.cost = ((plain + CACHE_WRITE_FACTOR * (double)usage.cache_write) * price->input +
                  (double)usage.cached * price->cached + (double)usage.output * price->output) /
                 1e6;
    usage.priced = true;
    return usage;
}

/* A server's counts can be anything. */
static long long sum(long long a, long long b)
{
    long long total;
    return __builtin_add_overflow(a, b, &total) || total > USAGE_MOST_TOKENS ? USAGE_MOST_TOKENS
                                                                             : total;
}

static void add_usage(struct usage *total, struct usage more)
{
    total->input = sum(total->input, more.input);
    total->cached = sum(total->cached, more.cached);
    total->cache_write = sum(total->cache_write, more.cache_write);
    total->output = sum(total->output, more.output);
    total->cost += more.cost;
    total->priced = total->priced || more.priced;
    total->estimated = total->estimated || more.estimated;
}

void spending_add(struct arena *arena, struct spending *spending, struct account account)
{
    size_t at = 0;
    while (at < spending->count && !text_equal(spending->accounts[at].model, account.model))
        at++;
    if (at == spending->count)
        APPEND(arena, spending->accounts, spending->count,
               (struct account){.model = arena_strdup(arena, account.model)});
    spending->accounts[at].answers += account.answers;
    add_usage(&spending->accounts[at].usage, account.usage);
}

struct spending spending_of(struct arena *arena, const struct transcript *transcript)
{
    struct spending spending = {0};
    for (size_t i = 0; i < transcript->count; i++) {
        const struct exchange *exchange = transcript->exchanges[i];
        if (exchange->answered)
            spending_add(arena, &spending,
                         (struct account){exchange->model, 1, exchange->answer.usage});
    }
    return spending;
}

struct usage spending_total(struct spending spending)
{
    struct usage total = {0};
    for (size_t i = 0; i < spending.count; i++)
        add_usage(&total, spending.accounts[i].usage);
    return total;
}

static const char *count_text(struct arena *arena, long long count)
{
    if (count < 1000)
        return arena_printf(arena, "%lld", count);
    return count < 999950 ? arena_printf(arena, "%.1fk", (double)count / 1e3)
                          : arena_printf(arena, "%.2fM", (double)count / 1e6);
}

static const char *cost_text(struct arena *arena, struct usage usage)
{
    return usage.priced ? arena_printf(arena, ", $%.2f", usage.cost) : "";
}

char *usage_text(struct arena *arena, struct usage usage)
{
    return arena_printf(arena, "%s tokens%s", count_text(arena, usage.input + usage.output),
                        cost_text(arena, usage));
}

char *account_text(struct arena *arena, const struct account *account)
{
    struct usage usage = account->usage;
    const char *cached =
        usage.cached ? arena_printf(arena, " (%s cached)", count_text(arena, usage.cached)) : "";
    return arena_printf(arena, "%s: %lld answer%s, %s%s tokens in%s, %s out%s", account->model,
                        account->answers, account->answers == 1 ? "" : "s",
                        usage.estimated ? "about " : "", count_text(arena, usage.input), cached,
                        count_text(arena, usage.output), cost_text(arena, usage));
}

struct json *spending_to_json(struct spending spending)
{
    struct json *list = json_new_array();
    for (size_t i = 0; i < spending.count; i++) {
        const struct account *account = &spending.accounts[i];
        struct json *json = json_put(list, NULL, json_new_object());
        json_put_string(json, "model", account->model);
        json_put_number(json, "answers", (double)account->answers);
        json_put_number(json, "input_tokens", (double)account->usage.input);
        json_put_number(json, "cached_tokens", (double)account->usage.cached);
        json_put_number(json, "output_tokens", (double)account->usage.output);
        json_put_number(json, "cost", account->usage.priced ? account->usage.cost : NAN);
        json_put_bool(json, "estimated", account->usage.estimated);
    }
    return list;
}
