// SPDX-License-Identifier: Apache-2.0
package main

/*
#cgo pkgconfig pkg-config: doca-common
#cgo !pkgconfig LDFLAGS: -ldoca_common
#include <doca_dev.h>
*/
import "C"
import "fmt"

func main() {
	var list **C.struct_doca_devinfo
	var count C.uint32_t
	if C.doca_devinfo_create_list(&list, &count) != C.DOCA_SUCCESS {
		panic("cannot list the devices")
	}
	fmt.Println(count, "devices")
	C.doca_devinfo_destroy_list(list)
}
