/* Debian 12's expat salts its hashes with this function, which came with glibc 2.36. */
#include <stddef.h>
#include <stdlib.h>
#include <sys/random.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
void arc4random_buf(void *bytes, size_t size)
{
    if (getentropy(bytes, size) != 0)
        abort();
}
