#version 450
// A `switch` in a loop, with a case that falls through, and globals that functions share.
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Program { int result; int code[12]; } program;

int stack[8];
int depth = 0;

void push(int value) { stack[depth++] = value; }
int pop() { return stack[--depth]; }

void main() {
  for (int at = 0; true; at++) {
    switch (program.code[at]) {
      case 0: push(program.code[++at]); break;
      case 3: push(stack[depth - 1]); break;
      case 4: push(program.code[++at]);
      case 1: push(pop() + pop()); break;
      case 2: push(pop() * pop()); continue;
      default: program.result = pop(); return;
    }
  }
}
