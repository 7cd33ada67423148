/* Knight Moves (POJ 2243): for each line such as "e2 e4", print the fewest knight moves
 * from the first square to the second. C89, and valid C++98.
 *
 * A board has only 64 squares, so one breadth-first search from each of them answers every
 * possible query in advance. A square is 8 * file + rank: a1 is 0, a2 is 1, h8 is 63.
 */
#include <ctype.h>
#include <stdio.h>

enum { UNSEEN = -1, NO_SQUARE = -1, CTRL_Z = 0x1a };

static const int FILE_STEPS[8] = {1, 2, 2, 1, -1, -2, -2, -1};
static const int RANK_STEPS[8] = {2, 1, -1, -2, -2, -1, 1, 2};

static int ahead; /* the next character of the input, or EOF */

/* The search spreads ring by ring, so its first arrival at a square is by a shortest route. */
static void search_from(int start, int distance[64])
{
    int queue[64], head = 0, tail = 0, i;
    for (i = 0; i < 64; i++)
        distance[i] = UNSEEN;
    distance[start] = 0;
    queue[tail++] = start;
    while (head < tail) {
        int square = queue[head++];
        for (i = 0; i < 8; i++) {
            int file = square / 8 + FILE_STEPS[i];
            int rank = square % 8 + RANK_STEPS[i];
            int next = 8 * file + rank;
            if (file >= 0 && file < 8 && rank >= 0 && rank < 8 && distance[next] == UNSEEN) {
                distance[next] = distance[square] + 1;
                queue[tail++] = next;
            }
        }
    }
}

/* Moves past the next character if it is the wanted one. */
static int take(int wanted)
{
    if (ahead != wanted)
        return 0;
    ahead = getchar();
    return 1;
}

static void skip_blanks(void)
{
    while (take(' ') || take('\t') || take('\r'))
        continue;
}

/* Reads a square such as "e2" or "E2". */
static int read_square(void)
{
    int file, rank;
    skip_blanks();
    file = tolower(ahead) - 'a';
    rank = getchar() - '1';
    ahead = getchar();
    return file >= 0 && file < 8 && rank >= 0 && rank < 8 ? 8 * file + rank : NO_SQUARE;
}

/* Whether only blanks are left on the line. DOS editors close a file with Ctrl-Z. */
static int finish_line(void)
{
    skip_blanks();
    if (!take(CTRL_Z))
        return ahead == EOF || take('\n');
    do
        skip_blanks();
    while (take('\n'));
    return ahead == EOF;
}

static int reject(long line)
{
    fprintf(stderr, "line %ld: expected two squares, such as e2 e4\n", line);
    return 1;
}

int main(void)
{
    static int distance[64][64];
    int from, to;
    long line;
    for (from = 0; from < 64; from++)
        search_from(from, distance[from]);

    ahead = getchar();
    if (take(0xEF) && !(take(0xBB) && take(0xBF))) /* a byte order mark */
        return reject(1);
    for (line = 1; ahead != EOF; line++) {
        skip_blanks();
        if (!isalpha(ahead)) {
            if (!finish_line())
                return reject(line);
            continue;
        }
        from = read_square();
        to = from == NO_SQUARE ? NO_SQUARE : read_square();
        if (to == NO_SQUARE || !finish_line())
            return reject(line);
        printf("To get from %c%d to %c%d takes %d knight moves.\n",
               'a' + from / 8, from % 8 + 1, 'a' + to / 8, to % 8 + 1, distance[from][to]);
    }
    return 0;
}
