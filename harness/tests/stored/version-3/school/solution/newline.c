#include <stdio.h>
int main(void) { printf("8"); }
