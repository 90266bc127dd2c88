#version 450
// Compiles at once, where a test builds hundreds of pipelines and reads no result.

void main() {
}
