/* SPDX-License-Identifier: Apache-2.0 */
#include <stddef.h>

int receive_file(const char* copy_path); /* of examples/comch_stream */

int main(void) { return receive_file(NULL); }
