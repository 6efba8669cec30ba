/** Results as files hold them: curves, with what was measured and the single runs behind each point. */
@NullMarked
package dev.kneecap.analysis.result;

import org.jspecify.annotations.NullMarked;
