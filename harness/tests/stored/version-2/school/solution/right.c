#include <stdio.h>
#include <school.h>
int main(void) {
    goto done; done: printf("%N %N %N %N", SCHOOL, YEAR, TERM, UNIT);
    return 0;
}
