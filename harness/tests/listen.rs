//! Posts from the browser extension: over real HTTP on loopback, and saved as files.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::import::post;
use crate::support::*;

fn listen(project: &Project) -> (Background, u16) {
    let listener = Background::start(project.command("import --listen --port 0"));
    let port = listener
        .until("Listening")
        .split(['.', ':'])
        .nth(1)
        .unwrap()
        .parse()
        .unwrap();
    (listener, port)
}

/// The status code of the reply.
fn send(port: u16, request: &str) -> String {
    let (mut stream, mut reply) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
    stream
        .write_all(request.as_bytes())
        .and_then(|()| stream.shutdown(Shutdown::Write))
        .unwrap();
    stream.read_to_string(&mut reply).unwrap();
    reply[9..12].into()
}

fn request(headers: &str, body: &str) -> String {
    format!(
        "POST / HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

#[test]
fn it_outlasts_bad_requests_and_takes_a_good_one() {
    let project = Project::acting();
    let ((mut listener, port), body) = (listen(&project), post("A", "a").to_string());
    let mut stalled = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stalled.write_all(b"POST / HT").unwrap();
    for (request, reason) in [
        (request("Origin: https://page.example\r\n", &body), "from a web page"),
        (request("Origin: null\r\n", &body), "from a web page"),
        (
            request("Origin: moz-extension://x\r\norigin: http://localhost\r\n", &body),
            "from a web page",
        ),
        (request("", "{"), "not Competitive Companion's JSON"),
        (request("", &body)[..80].into(), "ended early"),
        (
            request(&format!("X: {}\r\n", "x".repeat(30_000)), &body),
            "headers are over the limit",
        ),
        (
            "POST / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n".into(),
            "over the limit of 64 MiB",
        ),
        ("POST / HTTP/1.1\r\n\r\n".into(), "no valid Content-Length"),
        ("GET / HTTP/1.1\r\n\r\n".into(), "not a POST"),
        ("\0\x01 nonsense\r\n\r\n".into(), "not HTTP"),
    ] {
        assert_eq!(send(port, &request), "400", "{request:.100}");
        listener.until(reason);
    }
    assert_eq!(project.files("cases"), ["problem.toml"]);
    assert_eq!(send(port, &request("Origin: chrome-extension://abc\r\n", &body)), "200");
    assert!(listener.status().success());
    assert_eq!(project.read("cases/sample-1.in"), "a\n");
}

#[test]
fn a_contest_gets_a_folder_for_each_problem() {
    let project = Project::new();
    let (mut listener, port) = listen(&project);
    let deliver = |name| {
        let mut post = post(name, name);
        post["batch"] = json!({ "id": "contest", "size": 3 });
        assert_eq!(send(port, &request("", &post.to_string())), "200");
    };
    // A repeat is not another problem.
    ["A", "A", "A"].into_iter().for_each(deliver);
    std::thread::scope(|scope| {
        ["B", "C"]
            .into_iter()
            .for_each(|name| _ = scope.spawn(move || deliver(name)))
    });
    assert!(listener.status().success());
    assert_eq!(
        ["a", "b", "c"].map(|name| project.read(&format!("{name}/cases/sample-1.in"))),
        ["A\n", "B\n", "C\n"]
    );
}

#[test]
fn a_taken_port_gets_advice() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    Project::new()
        .run(&format!(
            "import --listen --port {}",
            taken.local_addr().unwrap().port()
        ))
        .exits(2)
        .says("is taken")
        .says("--port");
}

#[test]
fn headers_may_take_16_kib_and_no_more() {
    let project = Project::new();
    let (listener, port) = listen(&project);
    let head_of = |length: usize| {
        let many = "A: b\r\n".repeat(200);
        let padding = "x".repeat(length - request(&format!("{many}X: \r\n"), "").len());
        request(&format!("{many}X: {padding}\r\n"), "")
    };
    // It is read to its end, and then refused for having no body.
    send(port, &head_of(16 * 1024));
    assert!(!listener.until("JSON").contains("limit"));
    send(port, &head_of(16 * 1024 + 1));
    listener.until("headers are over the limit");
}

fn import(project: &Project, post: &Value, flags: &str) -> Output {
    project.write("../post.json", post.to_string());
    project.run(&format!("import ../post.json {flags}"))
}

/// One of three problems that are sent together. Their samples are all the same.
fn of_contest(name: &str, url: &str) -> Value {
    let mut post = post(name, url);
    post["batch"] = json!({ "id": "contest", "size": 3 });
    post
}

fn settings(project: &Project, folder: &str) -> toml::Table {
    project.read(&format!("{folder}/problem.toml")).parse().unwrap()
}

#[test]
fn a_contest_with_one_address_is_still_several_problems() {
    let project = Project::new();
    let posts = ["A. One", "B1. Easy", "B2. Hard"].map(|name| of_contest(name, "https://judge.example/1/problems"));
    let (mut listener, port) = listen(&project);
    for post in &posts {
        assert_eq!(send(port, &request("", &post.to_string())), "200");
    }
    assert!(listener.status().success());
    for folder in ["a-one", "b1-easy", "b2-hard"] {
        assert_eq!(project.read(&format!("{folder}/cases/sample-1.in")), "problems\n");
    }

    std::fs::rename(project.path("b1-easy"), project.path("renamed")).unwrap();
    let before = project.files("");
    for (post, folder) in posts.iter().zip(["a-one", "renamed", "b2-hard"]) {
        import(&project, post, "")
            .exits(0)
            .says(&format!("into {folder}/cases; 1 was there"));
    }
    // Sent alone, from inside another of them, it still finds its own.
    project.write(
        "../post.json",
        post("B2. Hard", "https://judge.example/1/problems").to_string(),
    );
    Output::of(
        project
            .command("import ../../post.json")
            .current_dir(project.path("a-one")),
    )
    .says("into ../b2-hard/cases");
    assert_eq!(project.files(""), before);
}

#[test]
fn a_contest_joins_problems_that_stand_side_by_side() {
    let project = Project::new();
    project.run("new a --flat -l c").exits(0);
    project
        .write("a.c", "mine")
        .write("c.c", "other")
        .write("c.cases/1.in", "other");
    for name in ["A. One", "B - Two", "C. Three"] {
        import(&project, &of_contest(name, &name[..1]), "").exits(0);
    }
    for (problem, sample) in [("a", "A\n"), ("b", "B\n"), ("c-three", "C\n")] {
        assert_eq!(project.read(&format!("{problem}.cases/sample-1.in")), sample);
        assert!(project.path(format!("{problem}.c")).exists());
    }
    assert_eq!(project.read("a.c"), "mine");
    assert_eq!(project.files("c.cases"), ["1.in"]);

    // Only a post says which of them it is for.
    project.write("../t/1.in", "1").run("import ../t").exits(2).says("-p b");
    assert!(!project.path("cases").exists());
}

#[test]
fn a_new_problem_is_in_the_users_language() {
    let project = Project::new();
    project.write("../config/config.toml", "language = 'python'");
    import(&project, &post("A", "a"), "").exits(0);
    assert_eq!(project.files("a/solution"), ["main.py"]);
}

#[test]
fn the_address_names_the_judge_only_where_no_verdict_can_change() {
    let poj = post("Knight Moves", "https://vjudge.net/problem/POJ-2243");
    let fresh = Project::new();
    import(&fresh, &poj, "").exits(0).says("set judge = \"poj\"");
    assert_eq!(settings(&fresh, "knight-moves/cases")["judge"].as_str(), Some("poj"));

    let used = Project::new();
    import(used.case("1", "", ""), &poj, "")
        .exits(0)
        .says("add judge = \"poj\"");
    assert!(!settings(&used, "cases").contains_key("judge"));

    let decided = Project::new();
    decided.write("cases/problem.toml", "judge = 'none'");
    import(&decided, &poj, "").exits(0).omits("judge =");
    assert_eq!(settings(&decided, "cases")["judge"].as_str(), Some("none"));
}

#[test]
fn the_judge_flag_beats_the_address_and_the_file() {
    let project = Project::new();
    let poj = post("Knight Moves", "http://poj.org/problem?id=2243");
    project
        .case("1", "", "")
        .write("cases/problem.toml", "judge = 'uva' # mine\r\n");
    import(&project, &poj, "--judge nonsense").exits(2).says("nonsense");
    assert_eq!(project.files("cases").len(), 3);
    import(&project, &poj, "--judge poj-vc").exits(0);
    assert!(
        project
            .read("cases/problem.toml")
            .starts_with("judge = \"poj-vc\" # mine\r\n")
    );
}

#[test]
fn named_files_come_each_alone_and_never_with_a_folder() {
    let file = |name: &str| json!({ "type": "file", "fileName": name });
    for (side, channel, expected, said) in [
        ("input", file("sort.in"), Some("sort.in"), "set input-file"),
        ("output", file("sort.out"), Some("sort.out"), "set output-file"),
        ("input", file("../sort.in"), None, "`../sort.in` is refused"),
        ("output", file(r"C:\sort.out"), None, "is refused"),
        (
            "input",
            json!({ "type": "regex", "pattern": ".*" }),
            None,
            "set `input-file`",
        ),
    ] {
        let project = Project::new();
        let mut post = post("A", "a");
        post[side] = channel;
        import(&project, &post, "").exits(0).says(said);
        let mut named = settings(&project, "a/cases");
        named.retain(|key, _| key.ends_with("-file"));
        let expected = expected.map(|name| (format!("{side}-file"), name.into()));
        assert_eq!(named, toml::Table::from_iter(expected));
    }
}

#[test]
fn the_address_may_be_that_of_the_users_own_judge() {
    let project = Project::new();
    project.write(
        "../config/config.toml",
        "[judges.school]\naddresses = ['judge.example']",
    );
    import(&project, &post("A", "https://judge.example/a"), "").exits(0);
    assert_eq!(settings(&project, "a/cases")["judge"].as_str(), Some("school"));
}

#[test]
fn limits_that_the_extension_gets_wrong_are_put_right() {
    for (url, language, (time, memory), expected) in [
        ("https://usaco.org/index.php?cpid=1", "cpp", (4000, 256), ["2s", "256M"]),
        (
            "https://usaco.org/index.php?cpid=1",
            "python",
            (4000, 512),
            ["4s", "512M"],
        ),
        (
            "https://acm.hdu.edu.cn/showproblem.php?pid=1",
            "cpp",
            (6000, 64),
            ["3s", "64M"],
        ),
        (
            "https://onlinejudge.org/index.php?problem=1",
            "cpp",
            (3000, 32),
            ["3s", ""],
        ),
    ] {
        let project = Project::new();
        let post = json!({ "name": "a", "url": url, "timeLimit": time, "memoryLimit": memory, "tests": [] });
        project
            .write("post.json", post.to_string())
            .run(&format!("import post.json -l {language}"))
            .exits(0);
        let saved: toml::Table = project.read("a/cases/problem.toml").parse().unwrap();
        let limits = ["time-limit", "memory-limit"].map(|key| saved.get(key).map_or("", |it| it.as_str().unwrap()));
        assert_eq!(limits, expected, "{url} {language}");
    }
}

#[test]
fn a_title_in_a_comment_becomes_a_key() {
    let project = Project::new();
    project.write("b.c", "").write(
        "b.cases/problem.toml",
        "url = \"https://judge.example/1\" # mine # title: B. Two\n",
    );
    import(&project, &of_contest("B. Two", "https://judge.example/1"), "")
        .exits(0)
        .says("into b.cases");
    let saved = project.read("b.cases/problem.toml");
    assert!(
        saved.starts_with("url = \"https://judge.example/1\" # mine\ntitle = \"B. Two\"\n"),
        "{saved}"
    );
}

#[test]
fn the_transcript_of_an_interactive_problem_is_not_a_case() {
    let mut marked = post("A", "a");
    marked["interactive"] = json!(true);
    for (post, settings) in [
        (marked, ""),
        (post("A", "a"), "interactive = true"),
        (post("A", "a"), "interactor = 'i.py'"),
    ] {
        let project = Project::new();
        import(project.write("cases/problem.toml", settings), &post, "")
            .exits(0)
            .says("were not saved");
        assert_eq!(project.files("cases"), ["problem.toml"]);
    }
}
