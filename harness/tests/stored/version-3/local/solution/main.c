#include <stdio.h>
int main(void) {
#if !defined ONLINE_JUDGE && defined MINE
    puts("local");
#endif
}
