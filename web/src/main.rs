fn main() {
    spillscope_web::start();
}
