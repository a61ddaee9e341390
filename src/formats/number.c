#include "formats/number.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *number_decimal_mark(const char *text)
{
    const char *point = NULL;
    for (const char *at = text; *at; at++)
        if (*at == '.' || *at == ',')
            point = at;
    return point && strchr(text, *point) == point ? point : NULL;
}

double number_decimal(const char *text)
{
    char plain[64], *end;
    size_t size = 0;
    const char *point = number_decimal_mark(text);
    for (const char *at = text; *at; at++) {
        if (size + 1 == sizeof plain || !strchr("0123456789eE+-., ", *at))
            return NAN;
        if (at == point)
            plain[size++] = '.';
        else if (!strchr("., ", *at))
            plain[size++] = *at;
    }
    plain[size] = '\0';
    double value = strtod(plain, &end); /* killrate never leaves the C locale */
    return size && !*end && value >= 0 && isfinite(value) ? value : NAN;
}

bool number_is_ambiguous(const char *text)
{
    static const char digits[] = "0123456789";
    size_t whole = strspn(text, digits);
    return whole >= 1 && whole <= 3 && *text != '0' && (text[whole] == ',' || text[whole] == '.') &&
           strspn(text + whole + 1, digits) == 3 && !text[whole + 4];
}

bool number_take(const char **text, uint32_t *number)
{
    uint64_t value = 0;
    const char *at = *text;
    for (; isdigit((unsigned char)*at); at++)
        if ((value = value * 10 + (uint64_t)(*at - '0')) > INT32_MAX)
            return false;
    if (at == *text)
        return false;
    *number = (uint32_t)value;
    *text = at;
    return true;
}

uint32_t number_or_zero(const char *text)
{
    uint32_t number;
    return text && number_take(&text, &number) ? number : 0;
}
