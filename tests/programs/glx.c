// A GLX client that does what its arguments say, in order: look, probe, draw N, fork N, raise N.
#include <GL/glx.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static XVisualInfo *look(Display *display) {
    int wishes[] = {GLX_RGBA, GLX_DOUBLEBUFFER, None};
    return glXChooseVisual(display, 0, wishes);
}

static int ignore(Display *display, XErrorEvent *error) { return 0; }

// Asks for OpenGL 3.3.
static void probe(Display *display) {
    int count, version[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, 3, GLX_CONTEXT_MINOR_VERSION_ARB, 3, None};
    PFNGLXCREATECONTEXTATTRIBSARBPROC create = (PFNGLXCREATECONTEXTATTRIBSARBPROC)
        glXGetProcAddress((const GLubyte *)"glXCreateContextAttribsARB");
    XSetErrorHandler(ignore);
    create(display, *glXGetFBConfigs(display, 0, &count), NULL, True, version);
}

static void draw(int frames) {
    Display *display = XOpenDisplay(NULL);
    XVisualInfo *visual = look(display);
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes style = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, 32, 32, 0, visual->depth, InputOutput,
                                  visual->visual, CWColormap, &style);
    XMapWindow(display, window);
    glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
    while (frames--) {
        glClear(GL_COLOR_BUFFER_BIT);
        glXSwapBuffers(display, window);
    }
}

int main(int count, char **words) {
    for (int at = 1; at < count; at++) {
        const char *word = words[at];
        if (!strcmp(word, "look")) {
            look(XOpenDisplay(NULL));
        } else if (!strcmp(word, "probe")) {
            probe(XOpenDisplay(NULL));
        } else if (!strcmp(word, "draw")) {
            draw(atoi(words[++at]));
        } else if (!strcmp(word, "raise")) {
            raise(atoi(words[++at]));
        } else if (fork() == 0) {
            draw(atoi(words[++at]));
            exit(0);
        } else {
            at++;
            wait(NULL);
        }
    }
}
