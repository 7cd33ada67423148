//! Reads and writes the numbers of an input. A decimal is scaled to an integer: -1.5 with 2 decimals is -150.

/// Returns None if the token has too many decimals, or has a form that judges do not use, such as `+1` or `01`.
pub fn parse(token: &str, decimals: u32) -> Option<i128> {
    let digits = token.strip_prefix('-').unwrap_or(token);
    if !matches!(digits.as_bytes(), [b'1'..=b'9', ..] | [b'0'] | [b'0', b'.', ..]) || token.ends_with('.') {
        return None;
    }
    if decimals == 0 {
        return token.parse().ok();
    }
    let (whole, fraction) = token.split_once('.').unwrap_or((token, ""));
    let missing = decimals.checked_sub(fraction.len().try_into().ok()?)?;
    let number: i128 = format!("{whole}{fraction}").parse().ok()?;
    number.checked_mul(10_i128.checked_pow(missing)?)
}

pub fn write(text: &mut Vec<u8>, number: i128, decimals: u32) {
    if number < 0 {
        text.push(b'-');
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number.unsigned_abs());
    if decimals == 0 {
        return text.extend(digits.as_bytes());
    }
    let digits = format!("{digits:0>width$}", width = decimals as usize + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals as usize);
    text.extend(format!("{whole}.{fraction}").as_bytes());
}
