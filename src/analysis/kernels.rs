//! Arithmetic that the compiler can turn into vector instructions.
//!
//! Each kernel is always inlined, so it takes on the instruction set of the `#[multiversion]`
//! function that calls it. None uses fused multiply-add, so all machines give the same bits.

pub const LANES: usize = 8;

/// Sums `term` over two slices in independent lanes, which a plain fold would forbid.
#[inline(always)]
fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let length = a.len().min(b.len());
    let (a_chunks, a_rest) = a[..length].as_chunks::<LANES>();
    let (b_chunks, b_rest) = b[..length].as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    lanes.iter().sum::<f32>() + rest
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

#[inline(always)]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// `sum += weight * values`
#[inline(always)]
pub fn add_scaled(sum: &mut [f32], values: &[f32], weight: f32) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

/// One instruction, where `f32::max` also looks for NaN.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The natural logarithm of a positive, normal number, to within 1e-5.
#[inline(always)]
pub fn ln(value: f32) -> f32 {
    // Split into a power of two and a mantissa around 1, where the series for atanh is short.
    let shifted = value.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32;
    let exponent = shifted >> 23;
    let mantissa = f32::from_bits((value.to_bits() as i32 - (exponent << 23)) as u32);
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let z2 = z * z;
    exponent as f32 * std::f32::consts::LN_2 + z * (2.0 + z2 * (2.0 / 3.0 + z2 * 0.4))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ln_agrees_with_the_standard_library() {
        for step in -3000..1000 {
            let value = (step as f32 * 0.01).exp();
            assert!((ln(value) - value.ln()).abs() < 1e-5, "ln {value}");
        }
    }

    #[test]
    fn sums_include_what_does_not_fill_a_vector() {
        let ones = [1.0; 11];
        let counting: Vec<f32> = (1..=11).map(|n| n as f32).collect();
        assert_eq!(dot(&ones, &counting), 66.0);
        assert_eq!(squared_distance(&ones, &counting), 385.0);
    }
}
