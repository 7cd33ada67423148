// Plays the judge's side. A case's input holds the secret, which the solution never sees.
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <type_traits>
#include <vector>
using namespace std;

enum Status { ACCEPTED = 0, WRONG = 1, BROKEN = 3 };
ifstream secret;

[[noreturn]] void end(Status status, const string &message) {
    cerr << message << '\n';
    exit(status);
}

// `>>` alone would read "1-2" as two numbers.
template <class T> bool read_whole(istream &source, T &value) {
    return source >> value && (is_same<T, char>::value || source.eof() || isspace(source.peek()));
}

template <class T = long long> T hear() {
    T value;
    if (!read_whole(cin, value)) end(WRONG, "the solution ended too early, or said something malformed");
    return value;
}

// Write to cout, and end each line with endl, which flushes it.
void play() {
    // long long hidden;
    // secret >> hidden;
    // for (int turn = 0; turn < 20; turn++) {
    //     string kind = hear<string>();
    //     long long guess = hear();
    //     if (kind == "!") end(guess == hidden ? ACCEPTED : WRONG, "it answered " + to_string(guess));
    //     cout << (hidden < guess ? "<" : ">=") << endl;
    // }
    // end(WRONG, "too many questions");
    end(BROKEN, "it is not filled in");
}

int main(int, char **arguments) {
#ifdef SIGPIPE
    signal(SIGPIPE, SIG_IGN);  // a solution that leaves early is wrong, and must not end this too
#endif
    secret.open(arguments[1]);
    play();
    end(ACCEPTED, "ok");
}
