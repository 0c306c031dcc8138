/** Settings, from flags, the environment and the settings file, in that order. */
@NullMarked
package io.freshet.app.settings;

import org.jspecify.annotations.NullMarked;
