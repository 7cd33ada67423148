#include <stdio.h>
#include <school.h>
int main(void) {
    printf("%N %N %N %N \n", SCHOOL, YEAR, TERM, UNIT);
    return 0;
}
