//! Reads what is typed in a number field, by recursive descent: `4+1`, `2*(3-1)/4`, `pi/2`, or a change such as `+=1`.

/// Bounds the recursion, since pasted text can be of any length.
const MAX_DEPTH: u32 = 64;

/// A new value, or a change to whichever value each selected entity has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Set(f64),
    Add(f64),
    Multiply(f64),
    Divide(f64),
}

impl Entry {
    /// The error is a cause, such as "a bracket is not closed".
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim().replace('−', "-").replace('×', "*");
        let (entry, sum): (fn(f64) -> Self, _) = match text.split_at_checked(2) {
            Some(("+=", sum)) => (Self::Add, sum),
            Some(("-=", sum)) => (|amount| Self::Add(-amount), sum),
            Some(("*=", sum)) => (Self::Multiply, sum),
            Some(("/=", sum)) => (Self::Divide, sum),
            _ => (Self::Set, text.as_str()),
        };
        let mut parser = Parser { rest: sum, depth: 0 };
        let number = parser.sum()?;
        match parser.rest.trim() {
            "" if entry(number) == Self::Divide(0.0) => Err("it divides by zero".into()),
            "" if number.is_finite() => Ok(entry(number)),
            "" => Err("it has no finite value".into()),
            rest if rest.starts_with(',') => Err("decimals take a point, not a comma".into()),
            _ => Err(parser.unexpected()),
        }
    }

    pub fn applied(self, value: f64) -> f64 {
        match self {
            Self::Set(number) => number,
            Self::Add(amount) => value + amount,
            Self::Multiply(factor) => value * factor,
            Self::Divide(divisor) => value / divisor,
        }
    }

    /// Starts from the decimal that `value` is written as, so that 0.1 and `+=0.2` make 0.3.
    pub fn applied_to_f32(self, value: f32) -> f32 {
        self.applied(value.to_string().parse().unwrap_or(value.into())) as f32
    }
}

struct Parser<'a> {
    rest: &'a str,
    depth: u32,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn unexpected(&self) -> String {
        match self.rest.split_whitespace().next() {
            Some(word) => format!("\"{}\" is not understood", word.chars().take(16).collect::<String>()),
            None => "a number is missing".into(),
        }
    }

    fn sum(&mut self) -> Result<f64, String> {
        let mut total = self.product()?;
        loop {
            if self.take("+") {
                total += self.product()?;
            } else if self.take("-") {
                total -= self.product()?;
            } else {
                return Ok(total);
            }
        }
    }

    fn product(&mut self) -> Result<f64, String> {
        let mut total = self.factor()?;
        loop {
            if self.take("*") {
                total *= self.factor()?;
            } else if self.take("/") {
                total /= Some(self.factor()?).filter(|divisor| *divisor != 0.0).ok_or("it divides by zero")?;
            } else {
                return Ok(total);
            }
        }
    }

    /// A power binds tighter than a sign, so `-2^2` is -4.
    fn factor(&mut self) -> Result<f64, String> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("it is nested too deeply".into());
        }
        let value = if self.take("-") {
            -self.factor()?
        } else if self.take("+") {
            self.factor()?
        } else {
            let base = self.operand()?;
            if self.take("^") { libm::pow(base, self.factor()?) } else { base }
        };
        self.depth -= 1;
        Ok(value)
    }

    fn operand(&mut self) -> Result<f64, String> {
        if self.take("pi") {
            return Ok(std::f64::consts::PI);
        }
        let is_root = self.take("sqrt(");
        if is_root || self.take("(") {
            let inner = self.sum()?;
            let value = if is_root { inner.sqrt() } else { inner };
            return self.take(")").then_some(value).ok_or("a bracket is not closed".into());
        }
        let (text, mut previous) = (self.rest.trim_start(), ' ');
        let end = text.find(|letter: char| {
            let follows_exponent = matches!(std::mem::replace(&mut previous, letter), 'e' | 'E');
            !(matches!(letter, '0'..='9' | '.' | 'e' | 'E') || follows_exponent && matches!(letter, '+' | '-'))
        });
        let (digits, rest) = text.split_at(end.unwrap_or(text.len()));
        let number = digits.parse().map_err(|_| self.unexpected())?;
        self.rest = rest;
        Ok(number)
    }
}

#[cfg(test)]
mod tests {
    use super::Entry;

    #[test]
    fn sums_follow_the_usual_precedence() {
        let sums = [("4+1", 5.0), ("2*(3-1)/4", 1.0), ("8-2-1", 5.0), ("-2^2", -4.0), ("2^-1", 0.5), ("1e3-1", 999.0)];
        for (text, value) in sums.into_iter().chain([(" .5 ", 0.5), ("sqrt(9)", 3.0), ("25e-2", 0.25), ("*=1+2", 30.0)])
        {
            assert_eq!(Entry::parse(text).map(|entry| entry.applied(10.0)), Ok(value), "{text}");
        }
        assert_eq!(Entry::parse("-=0.2").unwrap().applied_to_f32(0.3), 0.1);
    }

    #[test]
    fn bad_text_is_given_its_cause() {
        let nested = "(".repeat(100_000);
        for (text, cause) in [
            ("", "missing"),
            ("4+", "missing"),
            ("(1", "bracket"),
            ("1/0", "zero"),
            ("/=0", "zero"),
            ("1,5", "point"),
            ("é1", "\"é1\""),
            ("nan", "\"nan\""),
            ("1e999", "finite"),
            ("sqrt(-1)", "finite"),
            (&nested, "nested"),
        ] {
            assert!(Entry::parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
