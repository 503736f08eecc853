//! The values that a solver writes.

use casuist_core::Number;

/// The values in a reply to `get-value`, in order, with booleans as zero and one.
pub(in crate::solver) fn read_values(reply: &str) -> Option<Vec<Number>> {
    let spaced = reply.replace('(', " ( ").replace(')', " ) ");
    let mut tokens = spaced.split_whitespace();
    let mut values = Vec::new();
    (tokens.next()? == "(").then_some(())?;
    while tokens.next()? == "(" {
        tokens.next()?;
        values.push(read_value(&mut tokens, 0)?);
        (tokens.next()? == ")").then_some(())?;
    }
    Some(values)
}

fn read_value<'a>(tokens: &mut impl Iterator<Item = &'a str>, depth: u32) -> Option<Number> {
    match tokens.next()? {
        "true" => Some(Number::ONE),
        "false" => Some(Number::ZERO),
        "(" if depth < 4 => {
            let (operator, first) = (tokens.next()?, read_value(tokens, depth + 1)?);
            let value = match operator {
                "-" => -&first,
                "/" => first.checked_div(&read_value(tokens, depth + 1)?)?,
                _ => return None,
            };
            (tokens.next()? == ")").then_some(value)
        }
        number => match number.split_at_checked(2) {
            Some(("#b", digits)) => in_radix(digits, 2),
            Some(("#x", digits)) => in_radix(digits, 16),
            _ => Number::parse(number),
        },
    }
}

fn in_radix(digits: &str, radix: u32) -> Option<Number> {
    let whole = |value: u32| Number::integer(value.into());
    digits.chars().try_fold(Number::ZERO, |sum, it| {
        Some(&(&sum * &whole(radix)) + &whole(it.to_digit(radix)?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_values_that_a_solver_writes() {
        let values = read_values("((t1 (- 5))\n (t2 true) (t3 (- (/ 1.0 3.0))))");
        assert_eq!(values, Some(vec![(-5).into(), Number::ONE, Number::fraction(-1, 3)]));
        assert_eq!(read_values("((t1 (root-obj (+ (^ x 2) (- 2)) 1)))"), None);
        assert_eq!(read_values("((t1 1"), None);
    }
}
