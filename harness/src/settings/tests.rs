use proptest::prelude::*;

use super::judge::{BASES, JUDGES, names};
use super::*;

/// A layer with this text under `[judges]`.
fn tables(text: &str) -> Layer {
    Layer::new(Origin::Flags, &format!("[judges]\n{text}").parse::<Table>().unwrap()).unwrap()
}

fn settings(own: &[Layer]) -> Settings {
    Settings::merge([&[Layer::built_in().unwrap()], own].concat()).unwrap()
}

fn judge(name: &str) -> Judge {
    Judge::find(name, &[]).unwrap().unwrap()
}

#[test]
fn every_builtin_judge_is_a_table_that_a_user_could_write() {
    for (name, text) in JUDGES.iter().chain(&BASES) {
        let file: Settings = toml::from_str(text).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(file.judges.keys().eq([name]));
    }
    assert_eq!(judge::gcc_headers()["ranges"], 10);
    for name in names() {
        assert!(judge(name).languages["cpp"].menu.is_some(), "{name}");
    }
}

#[test]
fn addresses_name_their_judge() {
    let built_in = settings(&[]);
    for (url, judge) in [
        ("http://poj.org/problem?id=2243", Some("poj")),
        ("https://acm.hdu.edu.cn/showproblem.php?pid=1372", Some("hdu")),
        ("https://uva.onlinejudge.org/external/4/439.pdf", Some("uva")),
        ("https://zoj.pintia.cn/problem-sets/9/problems/9", Some("zoj")),
        ("https://judge.beecrowd.com/en/problems/view/1100", Some("beecrowd")),
        ("HTTPS://M1.Codeforces.com:443/contest/1/problem/A", Some("codeforces")),
        ("https://atcoder.jp/contests/abc1/tasks/abc1_a", Some("atcoder")),
        ("https://open.kattis.com/problems/hello", Some("kattis")),
        ("https://www.cses.fi/problemset/task/1068", Some("cses")),
        ("https://usaco.org/index.php?page=viewproblem2&cpid=1", Some("usaco")),
        ("https://www.luogu.com.cn/problem/P1001", Some("luogu")),
        ("https://vjudge.net/problem/POJ-2243", Some("poj")),
        ("https://vjudge.net.cn/problem/Gym-100001A#author=0", Some("codeforces")),
        ("https://vjudge.net/problem/%E6%B4%9B%E8%B0%B7-P1001", Some("luogu")),
        ("https://vjudge.net/problem/UVALive-2000", None),
        ("https://vjudge.net/contest/1#problem/A", None),
        ("https://www.spoj.org/problems/TEST", None),
        ("https://example.com/poj.org/problem?id=1", None),
        ("https://pintia.cn/problem-sets/1/problems/1", None),
    ] {
        assert_eq!(built_in.judge_at(url).map(|it| it.name).as_deref(), judge, "{url}");
    }
    let own = tables("school.addresses = ['https://codeforces.com/group/x']");
    let found = |url| settings(std::slice::from_ref(&own)).judge_at(url).unwrap().name;
    assert_eq!(found("https://codeforces.com/group/x/contest/1"), "school");
    assert_eq!(found("https://codeforces.com/contest/1"), "codeforces");
}

#[test]
fn tables_are_merged_key_by_key() {
    let user = tables("[judges.codeforces]\nsource-limit = '64K'\nlanguages.'c++'.flags = '-std=c++17 -fwrapv'");
    let problem = tables("codeforces.stack-limit = '64M'\nschool.like = 'Codeforces'");
    let school = Judge::find("School", &[user, problem]).unwrap().unwrap();
    assert_eq!(school.title, "school");
    assert_eq!(school.source_limit, Some(Size::kib(64)));
    let merged = settings(&[school.layer().unwrap()]);
    assert_eq!(merged.limits().stack, Some(Size::mib(64)));
    assert_eq!(merged.rules().mode, Match::Tokens);
    let cpp = &school.languages["cpp"];
    assert_eq!(cpp.standard.as_deref(), Some("c++17"));
    assert_eq!(cpp.menu, None);
    assert!(!cpp.lacks_macro("ONLINE_JUDGE"));
}

#[test]
fn mistakes_are_named() {
    let own = tables("a.like = 'b'\nb.like = 'a'\nc.refusals.d.code = 'goto'");
    for (name, expected) in [
        ("codeforce", "did you mean `codeforces`?"),
        ("a", "is `like` itself"),
        ("c", "[judges.c.refusals.d] needs `why`"),
    ] {
        let error = format!("{:#}", Judge::find(name, std::slice::from_ref(&own)).err().unwrap());
        assert!(error.contains(expected), "{error}");
    }
}

proptest! {
    #![proptest_config(crate::base::testing::seeded())]

    #[test]
    fn the_host_alone_decides(path in "[/?#][a-z%0-9é/:@.]{0,12}") {
        let is_poj = |parts: &[&str]| Url::parse(&parts.concat()).is_under("poj.org");
        prop_assert!(is_poj(&["http://poj.org", &path]));
        prop_assert!(!is_poj(&["http://example.com", &path, "@poj.org/"]));
    }
}
