/** The built-in access control: password files, tokens and client certificates, and ACL files. */
@NullMarked
package io.skipcast.broker.internal.security.auth;

import org.jspecify.annotations.NullMarked;
