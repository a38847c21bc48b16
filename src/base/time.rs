//! Reading and writing times, which lodemap keeps as Unix seconds.

use jiff::Timestamp;
#[cfg(feature = "sessions")]
pub(crate) use relative::{ago, format_milliseconds, format_seconds, parse_since};

/// Parses a timestamp into Unix seconds. A date or time without a zone is taken as UTC.
pub(crate) fn parse_seconds(text: &str) -> Option<i64> {
    let text = text.trim();
    let parse_with = |missing: &str| [text, missing].concat().parse::<Timestamp>().ok();
    ["", "Z", "T00:00:00Z"].into_iter().find_map(parse_with).map(Timestamp::as_second)
}

/// Times as the commands for sessions take and show them.
#[cfg(feature = "sessions")]
mod relative {
    use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

    const DATE_DIGITS: usize = "YYYYMMDD".len();

    /// Formats Unix seconds as in `2026-01-31T09:30:00Z`. A time out of range shows as 1970.
    pub(crate) fn format_seconds(seconds: i64) -> String {
        Timestamp::from_second(seconds).unwrap_or(Timestamp::UNIX_EPOCH).to_string()
    }

    /// Does the same for milliseconds.
    pub(crate) fn format_milliseconds(milliseconds: i64) -> String {
        Timestamp::from_millisecond(milliseconds).unwrap_or(Timestamp::UNIX_EPOCH).to_string()
    }

    /// Says how long ago the Unix time `then` was, as in `3h ago`.
    pub(crate) fn ago(then: i64) -> String {
        let elapsed = SignedDuration::from_secs(Timestamp::now().as_second().saturating_sub(then));
        match (elapsed.as_hours(), elapsed.as_mins()) {
            (hours @ 24.., _) => format!("{}d ago", hours / 24),
            (hours @ 1.., _) => format!("{hours}h ago"),
            (_, minutes @ 1..) => format!("{minutes}m ago"),
            _ => "just now".to_owned(),
        }
    }

    /// Returns the Unix time that a user means by a date, or by a span back from now: `7d`,
    /// `2h30m` or a number of hours.
    pub(crate) fn parse_since(typed: &str) -> Result<i64, String> {
        let typed = typed.trim();
        if resembles_date(typed) {
            return compact_date(typed).ok_or_else(|| {
                format!(
                    "this is not a whole date, and may not be meant as hours; write a date such \
                     as 2026-01-31, or {typed}h for hours"
                )
            });
        }
        if let Some(span) = span_seconds(typed) {
            return Ok(Timestamp::now().as_second().saturating_sub(span));
        }
        super::parse_seconds(typed).ok_or_else(|| {
            "expected a span such as 7d or 2h30m, or a date such as 2026-01-31".to_owned()
        })
    }

    /// Tells whether `typed` is a number that could be a year, a month and day, or a longer date.
    fn resembles_date(typed: &str) -> bool {
        typed.bytes().all(|byte| byte.is_ascii_digit())
            && match typed.len() {
                4 => ["19", "20", "0"].iter().any(|start| typed.starts_with(start)),
                digits => digits >= "YYYYMM".len(),
            }
    }

    /// Parses a date of the form `20260131`, given only digits.
    fn compact_date(digits: &str) -> Option<i64> {
        if digits.len() != DATE_DIGITS {
            return None;
        }
        super::parse_seconds(&format!("{}-{}-{}", &digits[..4], &digits[4..6], &digits[6..]))
    }

    /// Adds up the parts of a span. Given the whole text, jiff would refuse `30m2h` for its order,
    /// `1d12` for its missing unit and `9999999d` for its size.
    fn span_seconds(typed: &str) -> Option<i64> {
        let typed = typed.trim().to_lowercase();
        if typed.is_empty() {
            return None;
        }
        let mut parts = typed.split_inclusive(char::is_alphabetic);
        parts.try_fold(0, |total: i64, part| total.checked_add(part_seconds(part)?))
    }

    /// Parses a number with a one-letter unit, such as `30m`. A bare number counts hours.
    fn part_seconds(part: &str) -> Option<i64> {
        let (number, unit) = match part.find(char::is_alphabetic) {
            Some(unit_start) => part.split_at(unit_start),
            None => (part, "h"),
        };
        let number: u32 = number.trim().parse().ok()?;
        let unit: Span = format!("1{unit}").parse().ok()?;
        let unit = unit.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Some(i64::from(number) * unit.as_secs())
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn digits_are_a_date_or_hours_or_refused() {
            assert_eq!(parse_since(" 20260131"), parse_since("2026-01-31"));
            assert_eq!(parse_since("20260131T093000Z"), parse_since("2026-01-31T09:30:00Z"));
            for (typed, hours) in [("48", 48), ("8760", 8760), ("2026h", 2026)] {
                let since = parse_since(typed).unwrap();
                assert_eq!((Timestamp::now().as_second() - since) / 3600, hours);
            }
            for typed in ["2026", "0131", "202601", "260131", "20261301", "31012026", "1769817600"]
            {
                assert!(parse_since(typed).unwrap_err().contains("not a whole date"), "{typed}");
            }
            assert!(parse_since("1s1s1s1s1s1s1s1s1s1s1x").is_err());
            assert!(parse_since(&"4294967295w".repeat(4000)).is_err());
        }

        #[test]
        fn a_span_is_the_sum_of_its_parts() {
            for (typed, seconds) in [
                ("2w", 1_209_600),
                ("2h30m", 9000),
                (" 30M +2 h ", 9000),
                ("1d12", 129_600),
                ("5s5s", 10),
                ("1s1s1s1s1s1s1s1s1s1s1h", 3610),
                ("9999999d", 863_999_913_600),
            ] {
                assert_eq!(span_seconds(typed), Some(seconds), "{typed}");
            }
            for typed in ["", "h", "-1d", "1.5h", "1y", "2 days", "2026-01-31"] {
                assert_eq!(span_seconds(typed), None, "{typed}");
            }
        }
    }
}
