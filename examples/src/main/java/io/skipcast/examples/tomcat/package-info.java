/** A broker inside a WAR. Its descriptor is {@code src/main/webapp/WEB-INF/web.xml}. */
@NullMarked
package io.skipcast.examples.tomcat;

import org.jspecify.annotations.NullMarked;
