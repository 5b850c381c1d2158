/** The built-in access control: password files, tokens and client certificates, and ACL files. */
@NullMarked
package io.skipcast.broker.internal.auth;

import org.jspecify.annotations.NullMarked;
