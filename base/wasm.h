/* Attributes of the functions that cross the boundary of the WebAssembly module. */
#pragma once

#ifdef __wasm__
/* Declares a function that JavaScript implements as `name`. */
#define EVC_IMPORT(name) [[clang::import_module("host"), clang::import_name(#name)]]
/* Defines a function that JavaScript calls as `name`. */
#define EVC_EXPORT(name) [[clang::export_name(#name)]]
#else
#define EVC_IMPORT(name)
#define EVC_EXPORT(name)
#endif
