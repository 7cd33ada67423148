// Says whether an output is right, where several can be. The answer is empty if the case has none.
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <type_traits>
#include <vector>
using namespace std;

enum Status { ACCEPTED = 0, WRONG = 1, BROKEN = 3 };
ifstream given, output, answer;

[[noreturn]] void end(Status status, const string &message) {
    cerr << message << '\n';
    exit(status);
}

// `>>` alone would read "1-2" as two numbers.
template <class T> bool read_whole(istream &source, T &value) {
    return source >> value && (is_same<T, char>::value || source.eof() || isspace(source.peek()));
}

// An error in the output is the solution's, and one in the other two files is the checker's.
template <class T = long long> T take(ifstream &source) {
    T value;
    if (!read_whole(source, value)) end(&source == &output ? WRONG : BROKEN, "a value is missing or malformed");
    return value;
}

void check() {
    // long long target = take(given), a = take(output), b = take(output);
    // if (a + b != target) end(WRONG, "they add up to " + to_string(a + b));
    end(BROKEN, "it is not filled in");
}

int main(int, char **arguments) {
    given.open(arguments[1]);
    output.open(arguments[2]);
    answer.open(arguments[3]);
    // For many tests: for (int tests = take(given); tests--;) check();
    check();
    if (string rest; output >> rest) end(WRONG, "the output goes on");
    end(ACCEPTED, "ok");
}
