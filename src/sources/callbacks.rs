//! Says what a reader would call a function that has no name. Whatever is not plain gives none.

use super::tokens::{Kind, Token, is_keyword, tokens};

/// A longer callee keeps its end, and a longer string is left out.
const LONGEST_PART: usize = 40;
/// Bounds the search through a return type, or through the blocks around a `return`.
const MOST_STEPS: usize = 64;

/// The offsets in a text where V8 could place a function, in order, each with its alias.
pub struct FunctionStarts(Box<[(usize, Option<Box<str>>)]>);

impl FunctionStarts {
    pub fn of(text: &str) -> Option<Self> {
        let script = Script(tokens(text)?);
        let starts = (0..script.0.len()).filter(|&at| script.can_start_function(at));
        Some(Self(starts.map(|at| (script.0[at].offset, script.alias_at(at).map(Box::from))).collect()))
    }

    fn at(&self, offset: usize) -> Option<&Option<Box<str>>> {
        self.0.binary_search_by_key(&offset, |start| start.0).ok().map(|index| &self.0[index].1)
    }

    pub fn has(&self, offset: usize) -> bool {
        self.at(offset).is_some()
    }

    pub fn alias_at(&self, offset: usize) -> Option<String> {
        self.at(offset)?.as_deref().map(String::from)
    }

    pub fn size(&self) -> usize {
        size_of_val(&*self.0) + self.0.iter().filter_map(|start| start.1.as_deref()).map(str::len).sum::<usize>()
    }
}

struct Script<'a>(Vec<Token<'a>>);

/// A function expression, by the indexes of its tokens.
struct Expression {
    first: usize,
    /// The `{` of a `function`. An arrow's body reaches as far as it can, so nothing can be applied to the arrow.
    body: Option<usize>,
}

impl<'a> Script<'a> {
    fn text(&self, index: usize) -> &'a str {
        self.0.get(index).map_or("", |token| token.text)
    }

    fn before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    /// Whether V8 could place a function here: at its parameters, or at a word such as `async` or `class`.
    fn can_start_function(&self, at: usize) -> bool {
        let follows_parameters = |end: usize| matches!(self.text(end + 1), "{" | "=>" | ":");
        match self.text(at) {
            "(" => self.0[at].end.is_some_and(follows_parameters),
            word => matches!(word, "async" | "class" | "<") || self.text(at + 1) == "=>",
        }
    }

    fn alias_at(&self, at: usize) -> Option<String> {
        let Expression { first, body } = self.expression(at)?;
        if let Some(body) = body {
            let mut next = self.0[body].end? + 1;
            if [0, 1, 2].map(|step| self.text(next + step)) == [".", "bind", "("] {
                next = self.0[next + 2].end? + 1;
            }
            // Anything else may call it on the spot, and pass on its result.
            if !matches!(self.text(next), "," | ")" | ";" | "}") {
                return None;
            }
        }
        match self.before(first) {
            "(" | "," => self.callback(first),
            "return" => self.enclosing_name(first).map(|name| format!("returned by {name}")),
            _ => None,
        }
    }

    fn expression(&self, at: usize) -> Option<Expression> {
        let at = at + usize::from(self.text(at) == "async" && self.text(at + 1) != "=>");
        let token = self.0.get(at)?;
        let after = if token.text == "(" { token.end? } else { at } + 1;
        let star = usize::from(self.before(at) == "*");
        let is_function = token.text == "(" && self.before(at - star) == "function";
        let opener = if is_function { "{" } else { "=>" };
        let body = if self.text(after) == ":" && token.text == "(" { self.after_type(after, opener)? } else { after };
        if self.text(body) != opener {
            return None;
        }
        let first = if is_function { at - star - 1 } else { at };
        Some(Expression {
            first: first - usize::from(self.before(first) == "async"),
            body: is_function.then_some(body),
        })
    }

    /// Passes over a return type that is made of names.
    fn after_type(&self, colon: usize, opener: &str) -> Option<usize> {
        let is_in_type = |token: &Token| token.kind == Kind::Word || "<>[].|".contains(token.text);
        let length = self.0[colon + 1..].iter().take(MOST_STEPS).take_while(|token| is_in_type(token)).count();
        Some(colon + 1 + length).filter(|&end| length > 0 && self.text(end) == opener)
    }

    fn callback(&self, first: usize) -> Option<String> {
        let open = self.0[first].within.filter(|&open| self.text(open) == "(")?;
        let callee = self.callee(open)?;
        let subject = &self.0[open + 1];
        let is_shown = subject.kind == Kind::String
            && self.text(open + 2) == ","
            && subject.text.chars().count() <= LONGEST_PART
            && !subject.text.contains(char::is_control);
        Some(if is_shown { format!("{callee}({}) callback", subject.text) } else { format!("{callee} callback") })
    }

    /// The word before the token at `index`, if it names a variable or a property.
    fn name_before(&self, index: usize) -> Option<&'a str> {
        let at = index.checked_sub(1)?;
        let Token { kind, text, .. } = self.0[at];
        let is_name = kind == Kind::Word && (matches!(self.before(at), "." | "?.") || !is_keyword(text));
        Some(text).filter(|_| is_name && text.len() <= LONGEST_PART)
    }

    /// The chain of names that the parenthesis at `open` calls, without the arguments of its earlier calls.
    fn callee(&self, open: usize) -> Option<String> {
        let mut at = open - usize::from(self.before(open) == "?.");
        let mut callee = self.name_before(at)?.to_string();
        at -= 1;
        while let dot @ ("." | "?.") = self.before(at) {
            let mut end = at - 1;
            let group = match self.before(end) {
                close @ (")" | "]") => {
                    let start = self.0[end - 1].within?;
                    let is_empty = std::mem::replace(&mut end, start) == start + 2;
                    format!("{}{}{close}", self.text(start), if is_empty { "" } else { "…" })
                }
                _ => String::new(),
            };
            match self.name_before(end).filter(|name| name.len() + callee.len() < LONGEST_PART) {
                Some(name) => callee = format!("{name}{group}{dot}{callee}"),
                None => return Some(format!("…{dot}{callee}")),
            }
            at = end - 1;
        }
        Some(if self.before(at) == "new" { format!("new {callee}") } else { callee })
    }

    /// The name of the function or method whose statement holds the token at `at`.
    fn enclosing_name(&self, mut at: usize) -> Option<&'a str> {
        for _ in 0..MOST_STEPS {
            at = self.0[at].within.filter(|&block| self.text(block) == "{")?;
            match self.before(at) {
                "else" | "try" | "catch" | "finally" | "do" => {}
                ")" => {
                    let open = self.0[at - 1].within?;
                    if !matches!(self.before(open), "if" | "for" | "while" | "switch" | "catch") {
                        return self.name_before(open);
                    }
                }
                _ => return None,
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alias(marked: &str) -> Option<String> {
        FunctionStarts::of(&marked.replace('§', ""))?.alias_at(marked.find('§').unwrap())
    }

    #[test]
    fn names_a_function_by_where_it_goes() {
        for (marked, name) in [
            ("app.get('/users', auth(')'), §async (req, res) => {})", "app.get('/users') callback"),
            ("app.get('/a' + b, function §(req) {})", "app.get callback"),
            ("x = [...items.map(§item => item)]", "items.map callback"),
            ("a.filter(b => /[/(]'/.test(b)) // c.d(\n  .map(§(e): E[] => e)", "a.filter(…).map callback"),
            ("return new Promise(§(done) => done())", "new Promise callback"),
            ("await load().catch(async function* §() {}.bind(this))", "load().catch callback"),
            ("`(${rows?.map(§(row) => `${row})`)}`", "rows?.map callback"),
            ("return [1, 2].forEach(§async n => n / 2 / (n))", "….forEach callback"),
            ("if (a) /\\(/.test(b); this.#all[key].sort(§(a, b) => a - b)", "this.#all[…].sort callback"),
            ("function curry(f) { if (f) { return function§(a) {}; } }", "returned by curry"),
        ] {
            assert_eq!(alias(marked).as_deref(), Some(name), "{marked}");
        }
    }

    #[test]
    fn gives_no_name_in_doubt() {
        for marked in [
            "use(function §() {}())",
            "if (a) (function §() {})()",
            "export default (§() => 1)",
            "use([a, §() => 1])",
            "use(a, (b) => §(c) => b)",
            "use(a ? b : §() => 1)",
            "use(a, §(b + c))",
            "// use(§() => 1)",
            "'use(§() => 1)'",
            "use(§() => 1",
            "function outer() { use(() => { return §() => 1; }); }",
            "function outer() { use(function () { return §() => 1; }); }",
        ] {
            assert_eq!(alias(marked), None, "{marked}");
        }
    }

    proptest::proptest! {
        #[test]
        fn takes_any_text(text in r#"(async|function|return|=>|\?\.|\(\)|\{\}|\$\{|[a é*.,:(){}/'`\\\n\[\]]){0,12}"#) {
            if let Some(script) = FunctionStarts::of(&text) {
                (0..=text.len()).for_each(|at| drop((script.alias_at(at), script.has(at))));
            }
        }
    }
}
