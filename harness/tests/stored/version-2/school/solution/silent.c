#include <stdio.h>
#include <school.h>
int f(void) {}
int main(void) {
    printf("%N %N %N %N", SCHOOL, YEAR, TERM, UNIT);
    return 0;
}
