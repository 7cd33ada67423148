#include <stdio.h>
int sum(int, int);
int main(void) { int a, b; if (scanf("%d %d", &a, &b) == 2) printf("%d\n", sum(a, b)); }
