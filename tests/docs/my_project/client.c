/* SPDX-License-Identifier: Apache-2.0 */
int send_file(const char* path); /* of examples/comch_stream */

int main(void) { return send_file("/proc/self/exe"); }
