/** Runs an embedded broker in a Spring Boot application, from the properties under {@code skipcast}. */
@NullMarked
package io.skipcast.spring;

import org.jspecify.annotations.NullMarked;
