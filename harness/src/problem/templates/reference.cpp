// A solution that is plainly right, however slow. `harness stress` holds yours against it.
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>
using namespace std;

void solve() {
    // int n;
    // cin >> n;
    cerr << "the reference is not filled in\n";
    exit(1);
}

int main() {
    int tests = 1;
    // cin >> tests;
    while (tests--) solve();
}
