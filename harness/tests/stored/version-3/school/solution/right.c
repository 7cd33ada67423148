#include <stdio.h>
#include <school.h>
int main(void) { printf("%d\n", MARK PLUS SCHOOL); }
