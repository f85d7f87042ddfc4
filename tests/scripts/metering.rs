//! Work and memory are counted by the size of the data.

use super::{Bench, place, printed, sources};
use halyard_runtime::script;

/// Leaves about a fiftieth of the limit on work, at once: a copy of text is charged by its size but shares its bytes.
const SPEND_MOST: &str = "let s = ``; s.pad(1000000, 'a'); for i in 0..974 { let copy = s; } s.truncate(900000);";

const LARGE_VALUES: &str = "let a = []; a.pad(15000, 0); let m = #{ list: a }; let texts = [[s]];
    let b = blob(20000); let zero = 0;";

/// What goes wrong when `code` runs as line 3 of a `tick` that has little work left.
fn problem_with_little_left(code: &str) -> Option<String> {
    let script = format!(
        "const TABLE = blob(20000); fn take_one(x) {{ 1 }} fn own() {{ 1 }} fn tick(world) {{ {SPEND_MOST} {LARGE_VALUES}
        {code}
        }}"
    );
    let problems = Bench::new(&script).run(1).problems;
    problems.first().inspect(|_| assert_eq!(place(&problems).0, "main.rhai")).map(|problem| problem.cause.clone())
}

fn cause_of(script: &str) -> String {
    let problems = Bench::new(script).run(3).problems;
    assert_eq!(problems.len(), 1, "{script:.200}: {problems:?}");
    problems[0].cause.clone()
}

#[test]
fn whatever_passes_over_a_large_value_is_charged_by_its_size() {
    for code in [
        "s.to_upper();",
        "to_upper(s);",
        "s.contains(`b`);",
        "s.index_of('b');",
        "s == s;",
        "s + `b`;",
        "s += 1;",
        "s -= `b`;",
        "`${s}b`;",
        "s[899999];",
        "s[0] = 'b';",
        "s.len;",
        "for c in s.chars { break; }",
        "texts[0][0][899999];",
        "texts[zero][zero][899999];",
        "texts[zero * 1][zero * 1][899999];",
        "texts[zero * 1][0].to_lower();",
        "m[s];",
        "let copy = a;",
        "let copy = m.list;",
        "take_one(a);",
        "a.sort();",
        "m.list.reverse();",
        "a.insert(0, 1); a.shift();",
        "b.to_array();",
        "global::TABLE[0];",
        "switch a { 1 => 1 }",
        "let f = || a; take_one(f);",
        "[0].map(|x| a);",
        "s.call(Fn(`to_upper`));",
        "try { a.sin(); } catch { }",
        "try { throw a; } catch { }",
        "try { world[`curtian`]; } catch { }",
        "print(s);",
        "world[`curtain`].cloth.stiffness = i / 2000.0; world[`curtain`].reset();",
        "world.spawn(`()`).remove(); world.spawn(`()`).remove();",
    ] {
        let cause = problem_with_little_left(&format!("for i in 0..2000 {{ {code} }}"));
        assert!(cause.as_ref().is_some_and(|cause| cause.contains("1000000000 bytes of work")), "{code}: {cause:?}");
    }
}

#[test]
fn using_a_small_part_of_a_large_value_is_not() {
    let code = "a[i] += a[i + 1] + a.len() + len(a) + a.len + b[i]; m.list[i] = m.list[i % 7]; m.count = i;
        a.push(i); a.pop(); if `list` in m { m.list[-1].abs(); } m.own(); texts[0].len();";
    assert_eq!(problem_with_little_left(&format!("for i in 0..2000 {{ {code} }}")), None);
}

#[test]
fn a_limit_cannot_be_caught_or_hidden() {
    for code in [
        "try { [1].map(|x| { loop { let copy = s; } }); } catch { }",
        "try { [1, 2].sort(|x, y| { loop { let copy = s; } }); } catch { }",
        "try { a.contains(m); } catch { }",
    ] {
        assert!(problem_with_little_left(code).is_some_and(|cause| cause.contains("bytes of work")), "{code}");
    }
}

#[test]
fn dropped_values_do_not_count_as_memory() {
    let body = "let s = ``; s.pad(900000, 'a'); for i in 0..400 { let t = s; let f = || t; } print(s.len);";
    assert_eq!(printed(body), ["900000"]);
}

#[test]
fn memory_is_counted_wherever_it_is_held() {
    let variables: String = (0..300).map(|number| format!("let v{number} = s;")).collect();
    for code in [
        &variables,
        "deeper(s, s, s, s, s, s);",
        // Each closure is out of the loop's reach once it has been filled.
        "let all = []; for i in 0..300 { let v; all.push(|x| v = x); } fill(all, s);",
    ] {
        let cause = cause_of(&format!(
            "fn deeper(a, b, c, d, e, f) {{ for i in 0..2 {{ if i == 1 {{ deeper(a, b, c, d, e, f); }} }} }}
            fn fill(all, s) {{ while !all.is_empty() {{ all.pop().call(s); }} }}
            fn tick(world) {{ let s = ``; s.pad(999999, 'a'); {code} }}"
        ));
        assert!(cause.contains("256000000 bytes of memory"), "{code:.40}: {cause}");
    }
}

#[test]
fn the_calls_of_one_tick_share_the_limit_on_work_and_each_tick_has_its_own() {
    let mut bench = Bench::new(&format!("fn tick(world) {{ {SPEND_MOST} }}"));
    assert_eq!(bench.run(3).problems, []);
    let timers = "fn start(world) { world.start_timer(`a`, 0); world.start_timer(`b`, 0); }";
    assert!(cause_of(&format!("{timers} fn on_timer(world, name) {{ {SPEND_MOST} }}")).contains("bytes of work"));
}

#[test]
fn what_outlives_a_call_is_bounded() {
    for (code, limit) in [
        ("this[s + world.tick] = 1;", "1000000 bytes of text"),
        ("world.start_timer(s, 1);", "1000 bytes"),
        ("world.param(s, 1, 0, 2);", "1000 bytes"),
        ("plot(s, 1);", "1000 bytes"),
        ("world.spawn(#{ name: s });", "1000 bytes"),
        ("world[`hook`].material = s;", "1000 bytes"),
    ] {
        let cause = cause_of(&format!("fn tick(world) {{ let s = ``; s.pad(600000, 'a'); {code} }}"));
        assert!(cause.contains(limit), "{code}: {cause:.200}");
    }
}

#[test]
fn a_closure_that_has_captured_itself_can_be_called_but_not_printed() {
    let recursive = "let f; f = |n| if n == 0 { 0 } else { n + call(f, n - 1) };";
    assert_eq!(printed(&format!("{recursive} print(call(f, 4));")), ["10"]);
    assert!(cause_of(&format!("fn tick(world) {{ {recursive} #{{ f: f }}.to_json(); }}")).contains("limit of 1000"));
}

#[test]
fn a_file_of_too_many_tokens_or_functions_is_refused() {
    let functions: String = (0..5001).map(|number| format!("fn f{number}() {{}}\n")).collect();
    for (text, limit) in [("1;\n".repeat(125_001), "250000 tokens"), (functions, "5000 functions")] {
        let problem = script::check(&sources(&[("main.rhai", &text)])).unwrap_err();
        assert!(problem.cause.contains(limit), "{}", problem.cause);
    }
}

#[test]
fn metered_code_gives_the_same_answers() {
    for (code, answer) in [
        ("let a = [[1, 2], [3]]; let i = 0; a[i][i + 1] += 5; a[i + 1].push(4); push(a, 0); a", "[[1, 7], [3, 4], 0]"),
        ("let a = [1, 0]; let b = #{ c: [1] }; [a[a[0]], a[b.c[0]], a[b.c.len()].abs(), b.c[a[1]]]", "[0, 0, 0, 1]"),
        ("let n = 0; let a = [[5, 6]]; a[{ n += 1; 0 }][{ n *= 3; 1 }] + n", "9"),
        ("let m = #{}; [m.a?.b, m?.a?[1], m.a?.trim().len, m.a ?? 2]", "[(), (), (), 2]"),
        ("`a,b`.to_upper().split(`,`)[1].to_lower().len", "1"),
        ("let m = #{ n: 1, add: |x| this.n += x }; m.add(2); m.n", "3"),
        ("let n = 1; const K = 2; let f = || n += K; f.call(); call(f); n", "5"),
        (
            "let n = 0; let v = loop { n += 1; if n < 3 { continue; } break n * 2; }; do { n -= 1; } until n == 0; v",
            "6",
        ),
        (
            "let x = 4; let seen; try { try { throw x; } catch { x += 1; throw; } } catch (e) { seen = e + x; } seen",
            "9",
        ),
        ("let a = [3, 1, 2]; a.sort(|x, y| y - x); a + a.order(|x, y| x < y)", "[3, 2, 1, 1, 2, 3]"),
        ("let a = [1, 1, 2, 4, 5]; a.dedup(|x, y| y - x < 2); a", "[1, 4]"),
        (
            "let a = [1, `b`, [2], 1]; [[2] in a, 3 in a, a.index_of(1, -2), a.index_of(|x| x == `b`)]",
            "[true, false, 3, 1]",
        ),
        ("let s = `é`; s.pad(4, `ab`); s.pad(9, ``); s.replace('a', `--`); s.replace(`-b`, ``); s", "é---"),
        ("let s = ``; for c in `abcd`.chars(1..=2) { s += c; } for c in `xyz`.chars(-1) { s += c; } s", "bcz"),
        (r#"parse_json(`{"a": [1, 2.5, null]}`)"#, r#"#{"a": [1, 2.5, ()]}"#),
    ] {
        assert_eq!(printed(&format!("print({{ {code} }});")), [answer], "{code}");
    }
}
