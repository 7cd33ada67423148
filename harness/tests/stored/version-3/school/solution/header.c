#include <stdio.h>
#include <complex.h>
int main(void) { printf("8\n"); }
