/* Knight Moves (POJ 2243): for each line such as "e2 e4", print the fewest knight moves
 * from the first square to the second. C89, and valid C++98.
 *
 * A board has only 64 squares, so one breadth-first search from each of them answers every
 * possible query in advance. A square is 8 * file + rank: a1 is 0, a2 is 1, h8 is 63.
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { UNSEEN = -1, NO_SQUARE = -1 };

static const int JUMPS[8][2] = {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}};
/* Blanks, Ctrl-Z, and the bytes of a byte order mark. */
static const char IGNORED[] = " \t\r\f\x1A\xEF\xBB\xBF";

static int square_at(int file, int rank) {
    return file >= 0 && file < 8 && rank >= 0 && rank < 8 ? 8 * file + rank : NO_SQUARE;
}

/* The search spreads ring by ring, so its first arrival at a square is by a shortest route. */
static void search_from(int start, int distance[64]) {
    int queue[64], head = 0, tail = 0, i;
    for (i = 0; i < 64; i++) distance[i] = UNSEEN;
    distance[start] = 0;
    queue[tail++] = start;
    while (head < tail) {
        int square = queue[head++];
        for (i = 0; i < 8; i++) {
            int next = square_at(square / 8 + JUMPS[i][0], square % 8 + JUMPS[i][1]);
            if (next != NO_SQUARE && distance[next] == UNSEEN) {
                distance[next] = distance[square] + 1;
                queue[tail++] = next;
            }
        }
    }
}

int main(void) {
    static int distance[64][64];
    char query[4] = "";
    int from, to, line, c = 0;
    for (from = 0; from < 64; from++) search_from(from, distance[from]);

    for (line = 1; c != EOF; line++) {
        unsigned length = 0;
        while ((c = getchar()) != '\n' && c != EOF) {
            if (memchr(IGNORED, c, sizeof IGNORED - 1)) continue;
            if (length < 4) query[length] = (char) tolower(c);
            length++;
        }
        if (length == 0) continue;
        from = square_at(query[0] - 'a', query[1] - '1');
        to = square_at(query[2] - 'a', query[3] - '1');
        if (length != 4 || from == NO_SQUARE || to == NO_SQUARE) {
            fprintf(stderr, "line %d: expected two squares, such as e2 e4\n", line);
            return 1;
        }
        printf("To get from %.2s to %.2s takes %d knight moves.\n", query, query + 2, distance[from][to]);
    }
    return 0;
}
