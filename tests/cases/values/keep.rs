unsafe extern "C" {
    safe fn tick(round: u32) -> f64;
}

#[unsafe(no_mangle)]
pub fn keep(n: u32, a: f64, weight: f64, bias: f64, limit: f64) -> f64 {
    let mut sum = a.abs();
    for i in 0..n {
        sum += tick(i) * weight + bias;
    }
    sum / limit
}
