// Prints one input for a seed. Keep it small: small inputs fail too, and can be read.
#include <iostream>
#include <random>
#include <string>
using namespace std;

mt19937_64 chance;

long long between(long long least, long long most) {
    return uniform_int_distribution<long long>(least, most)(chance);
}

int main(int, char **arguments) {
    chance.seed(stoull(arguments[1]));

    // int n = between(1, 8);
    // cout << n << '\n';
    // for (int i = 1; i <= n; i++) cout << between(1, 10) << " \n"[i == n];
    cerr << "the generator is not filled in\n";
    return 1;
}
