#include <stdio.h>
#include <school.h>
#include <math.h>
int main(void) {
    printf("%N %N %N %N", SCHOOL, YEAR, TERM, UNIT);
    return 0;
}
