// A linked list through buffer references, which needs a forward pointer, and a block of built-ins.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Node { vec4 offset; Node next; };
layout(push_constant) uniform Push { layout(row_major) mat4 view; Node first; };
layout(location = 0) in vec4 position;

void main() {
  Node node = first;
  for (int i = 0; i < gl_InstanceIndex; i++) node = node.next;
  debugPrintfEXT("vertex %d", gl_VertexIndex);
  gl_Position = view * (position + node.offset);
}
