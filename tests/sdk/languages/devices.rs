// SPDX-License-Identifier: Apache-2.0
use std::ffi::c_void;

extern "C" {
    fn doca_devinfo_create_list(list: *mut *mut *mut c_void, count: *mut u32) -> i32;
    fn doca_devinfo_destroy_list(list: *mut *mut c_void) -> i32;
}

fn main() {
    let (mut list, mut count) = (std::ptr::null_mut(), 0);
    assert_eq!(unsafe { doca_devinfo_create_list(&mut list, &mut count) }, 0);
    println!("{} devices", count);
    assert_eq!(unsafe { doca_devinfo_destroy_list(list) }, 0);
}
