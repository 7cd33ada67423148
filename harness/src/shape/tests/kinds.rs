//! Generators and validators of common inputs, which know nothing of shapes.

use xxhash_rust::xxh3::xxh3_64;

struct Random(u64);

impl Random {
    fn between(&mut self, least: usize, most: usize) -> usize {
        self.0 = xxh3_64(&self.0.to_le_bytes());
        least + self.0 as usize % (most - least + 1)
    }

    /// The numbers from 1 to `n`.
    fn permutation(&mut self, n: usize) -> Vec<usize> {
        let mut numbers: Vec<usize> = (1..=n).collect();
        for at in 1..n {
            numbers.swap(at, self.between(0, at));
        }
        numbers
    }

    fn values(&mut self, n: usize) -> String {
        joined((0..n).map(|_| self.between(0, 999)))
    }

    fn tree(&mut self, n: usize) -> Vec<(usize, usize)> {
        let names = self.permutation(n);
        (1..n)
            .map(|child| (names[child], names[self.between(0, child - 1)]))
            .collect()
    }

    fn ranges(&mut self, count: usize, n: usize) -> String {
        let range = |_| {
            let left = self.between(1, n);
            (left, self.between(left, n))
        };
        pairs(&(0..count).map(range).collect::<Vec<_>>())
    }
}

fn joined(numbers: impl IntoIterator<Item = usize>) -> String {
    let numbers: Vec<String> = numbers.into_iter().map(|number| number.to_string()).collect();
    numbers.join(" ") + "\n"
}

fn pairs(pairs: &[(usize, usize)]) -> String {
    pairs.iter().map(|&(a, b)| joined([a, b])).collect()
}

/// Validates as it reads.
struct Reader<'a>(std::str::Lines<'a>);

impl Reader<'_> {
    fn line(&mut self, count: usize, most: usize) -> Option<Vec<usize>> {
        let numbers = self.0.next()?.split(' ').map(|token| token.parse().ok());
        let numbers: Vec<usize> = numbers.collect::<Option<_>>()?;
        (numbers.len() == count && numbers.iter().all(|&number| number <= most)).then_some(numbers)
    }

    fn header<const N: usize>(&mut self) -> Option<[usize; N]> {
        self.indices(N, usize::MAX)?.try_into().ok()
    }

    fn indices(&mut self, count: usize, n: usize) -> Option<Vec<usize>> {
        self.line(count, n).filter(|numbers| !numbers.contains(&0))
    }

    fn connected_simple_graph(&mut self, n: usize, m: usize) -> Option<()> {
        let mut component: Vec<usize> = (0..=n).collect();
        let mut seen = Vec::new();
        for _ in 0..m {
            let mut edge = self.indices(2, n)?;
            edge.sort();
            require(edge[0] != edge[1] && !seen.contains(&edge))?;
            let (a, b) = (component[edge[0]], component[edge[1]]);
            component = component.iter().map(|&it| if it == a { b } else { it }).collect();
            seen.push(edge);
        }
        require(component[1..].iter().all(|&it| it == component[1]))
    }

    fn ranges(&mut self, count: usize, n: usize) -> Option<()> {
        (0..count).try_for_each(|_| require(self.indices(2, n)?.is_sorted()))
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

pub struct Kind {
    pub name: &'static str,
    /// Makes one test of size `n`.
    generate: fn(&mut Random, usize) -> String,
    validate: fn(&mut Reader) -> Option<()>,
}

pub const KINDS: &[Kind] = &[
    Kind {
        name: "tree",
        generate: |random, n| format!("{n}\n{}", pairs(&random.tree(n))),
        validate: |reader| {
            let [n] = reader.header()?;
            reader.connected_simple_graph(n, n - 1)
        },
    },
    Kind {
        name: "tree with values and queries",
        generate: |random, n| {
            let q = random.between(1, 7);
            format!(
                "{n} {q}\n{}{}{}",
                random.values(n),
                pairs(&random.tree(n)),
                random.ranges(q, n)
            )
        },
        validate: |reader| {
            let [n, q] = reader.header()?;
            reader.line(n, 999)?;
            reader.connected_simple_graph(n, n - 1)?;
            reader.ranges(q, n)
        },
    },
    Kind {
        name: "parents",
        generate: |random, n| format!("{n}\n{}", joined((1..n).map(|before| random.between(1, before)))),
        validate: |reader| {
            let [n] = reader.header()?;
            require(
                reader
                    .indices(n - 1, n)?
                    .into_iter()
                    .zip(2..)
                    .all(|(parent, child)| parent < child),
            )
        },
    },
    Kind {
        name: "connected graph",
        generate: |random, n| {
            let mut edges = random.tree(n);
            for _ in 0..n {
                let (a, b) = (random.between(1, n), random.between(1, n));
                if a != b && !edges.contains(&(a, b)) && !edges.contains(&(b, a)) {
                    edges.push((a, b));
                }
            }
            format!("{n} {}\n{}", edges.len(), pairs(&edges))
        },
        validate: |reader| {
            let [n, m] = reader.header()?;
            reader.connected_simple_graph(n, m)
        },
    },
    Kind {
        name: "permutation",
        generate: |random, n| format!("{n}\n{}", joined(random.permutation(n))),
        validate: |reader| {
            let [n] = reader.header()?;
            let numbers = reader.indices(n, n)?;
            require((1..=n).all(|number| numbers.contains(&number)))
        },
    },
    Kind {
        name: "range queries",
        generate: |random, n| format!("{n}\n{}9\n{}", random.values(n), random.ranges(9, n)),
        validate: |reader| {
            let [n] = reader.header()?;
            reader.line(n, 999)?;
            let [q] = reader.header()?;
            reader.ranges(q, n)
        },
    },
    Kind {
        name: "grid",
        generate: |random, n| {
            let cells: Vec<char> = (0..n * 7).map(|_| ['.', '.', '#'][random.between(0, 2)]).collect();
            let rows: String = cells.chunks(7).map(|row| String::from_iter(row) + "\n").collect();
            format!("{n} 7\n{rows}")
        },
        validate: |reader| {
            let [height, width] = reader.header()?;
            let rows: Vec<&str> = reader.0.by_ref().take(height).collect();
            require(rows.len() == height && rows.iter().all(|row| row.len() == width))
        },
    },
];

impl Kind {
    pub fn input(&self, seed: u64, is_counted: bool, size: Option<usize>) -> String {
        let mut random = Random(seed);
        let count = if is_counted { random.between(1, 3) } else { 1 };
        let mut text = if is_counted { joined([count]) } else { String::new() };
        for _ in 0..count {
            let n = size.unwrap_or_else(|| random.between(2, 14));
            text += &(self.generate)(&mut random, n);
        }
        text
    }

    pub fn accepts(&self, input: &str, is_counted: bool) -> Option<()> {
        let mut reader = Reader(input.lines());
        let [count] = if is_counted { reader.header()? } else { [1] };
        (0..count).try_for_each(|_| (self.validate)(&mut reader))?;
        require(reader.0.next().is_none())
    }
}
