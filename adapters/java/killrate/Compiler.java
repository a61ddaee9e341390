package killrate;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.lang.model.SourceVersion;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;

/**
 * A javac that stays warm. Each line on descriptor 3 holds its arguments, divided by tabs. The
 * answer on descriptor 4 is its exit code as a digit, its output, and a NUL.
 */
public final class Compiler {
    private Compiler() {}

    public static void main(String[] unused) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        InputStreamReader in =
                new InputStreamReader(new FileInputStream("/dev/fd/3"), StandardCharsets.UTF_8);
        try (BufferedReader requests = new BufferedReader(in);
                OutputStream answers = new FileOutputStream("/dev/fd/4")) {
            for (String line; (line = requests.readLine()) != null; ) {
                List<String> arguments = new ArrayList<>(Arrays.asList(line.split("\t")));
                // From JDK 23, annotation processors on the class path run only when asked to.
                if (SourceVersion.latest().ordinal() >= 23) arguments.add(0, "-proc:full");
                ByteArrayOutputStream output = new ByteArrayOutputStream();
                int code = javac.run(null, output, output, arguments.toArray(new String[0]));
                answers.write('0' + code);
                answers.write(output.toString().replace('\0', ' ').getBytes(StandardCharsets.UTF_8));
                answers.write(0);
            }
        }
    }
}
